// What a dispatch reads.
#include <algorithm>
#include <utility>

#include "arrays/dispatch.h"

namespace segsort::arrays {

void Dispatch::add_segments() {
  const auto dense = [&](const Array& array) { return staging_.input(array).data; };
  const Check check = call_.check();
  args_.flags |= check == Check::kFirst ? SEGSORT_CHECK_FIRST : check == Check::kOnly ? SEGSORT_CHECK_ONLY : 0;
  const bool has_ks = call_.function == SEGSORT_TOP_K && !call_.per_segment.empty();
  if (has_ks && check != Check::kOnly) args_.k_per_segment = dense(call_.per_segment[0]);
  if (!call_.divides_rows()) {
    args_.segment_length = plan_.length;
    if (!call_.bounds.empty()) args_.lengths = dense(call_.bounds[0]);
    return;
  }

  if (call_.has_groups()) {
    add_groups();
  } else if (call_.bounds.size() == 2) {
    args_.segments_as = SEGSORT_AS_PAIRS;
    args_.begin_offsets = dense(call_.bounds[0]);
    args_.end_offsets = dense(call_.bounds[1]);
    const bool takes_windows = call_.function == SEGSORT_TOP_K || call_.function == SEGSORT_SELECT;
    if (check == Check::kVouched && !takes_windows) args_.flags |= SEGSORT_DISJOINT;
  } else {
    constexpr std::array kForms{SEGSORT_AS_OFFSETS, SEGSORT_AS_SIZES, SEGSORT_AS_IDS};
    args_.segments_as = kForms.at(static_cast<std::size_t>(call_.form()));
    args_.bounds = dense(call_.bounds[0]);
  }
  if (!call_.has_groups()) args_.bounds_type = call_.bounds[0].dtype.kind;
  args_.max_segment_length = call_.has_groups() && call_.function == SEGSORT_SORT ? 0 : call_.max_length();
  args_.num_rows = plan_.rows.empty() ? 0 : product(plan_.rows);
  const auto are_shared = [&](const Call::Arrays& arrays) {
    return args_.num_rows > 0 && !arrays.empty() && arrays[0].shape.size() == 1;
  };
  if (are_shared(call_.bounds)) args_.flags |= SEGSORT_BROADCAST_BOUNDS;
  if (has_ks && are_shared(call_.per_segment)) args_.flags |= SEGSORT_BROADCAST_K;
}

// The main dispatch gets an order or the keys in it, and offsets, which are sound unless they break the promise of a
// longest segment.
void Dispatch::add_groups() {
  const Array& given = call_.bounds[0];
  const bool are_shared = given.shape.size() == 1;
  const Array ids = staging_.input(are_shared ? given : given.permuted(plan_.input_order));
  const bool are_results = call_.function == SEGSORT_GROUP && !results_.empty();
  const bool has_rest = call_.function == SEGSORT_SORT;
  const std::int64_t rows = are_shared ? 1 : product(plan_.rows);
  const Dtype& dtype = plan_.dtype_of_order();
  const auto array_for = [&](std::size_t result, const Dtype& its_dtype, std::int64_t per_row) -> void* {
    if (call_.check() == Check::kOnly) return nullptr;
    return are_results ? results_[result].data : staging_.temporary(its_dtype, {rows, per_row}).data;
  };
  grouping_ = {
      .struct_size = sizeof(args_),
      .num_items = rows * plan_.length,
      .keys_in = ids.data,
      .values_out = array_for(0, plan_.groups_keys ? call_.keys.dtype : dtype, plan_.length),
      .num_segments = rows,
      .segment_length = plan_.length,
      .k = call_.num_segments(),
      .flags = (args_.flags & (SEGSORT_CHECK_FIRST | SEGSORT_CHECK_ONLY)) | (has_rest ? SEGSORT_GROUP_THE_REST : 0),
      .offsets_out = array_for(1, dtype, plan_.segments_of_row + 1)};
  if (call_.max_length() == 0) args_.flags &= ~SEGSORT_CHECK_FIRST;
  args_.segments_as = SEGSORT_AS_OFFSETS;
  args_.bounds = grouping_->offsets_out;
  if (plan_.groups_keys) return;
  args_.order = {grouping_->values_out, dtype.kind};
  args_.flags |= SEGSORT_SOUND_ORDER;
}

void Dispatch::add_selection() {
  for (const std::int64_t rank : call_.ranks) ranks_.push_back(rank - 1);
  if (!ranks_.empty()) args_.ranks = ranks_.data();
  if (!call_.fractions.empty()) args_.fractions = call_.fractions.data();
  for (const Array& q : call_.wanted) args_.device_fractions = {staging_.input(q).data, q.dtype.kind};
  for (const Array& weights : call_.weights)
    args_.item_weights = {staging_.input(weights.permuted(plan_.input_order)).data, weights.dtype.kind};
}

void Dispatch::add_parameters() {
  using Sampling = segsort_sampling;
  constexpr std::array kMembers{&Sampling::p, &Sampling::min_p,    &Sampling::temperature, &Sampling::uniform,
                                &Sampling::k, &Sampling::min_keep, &Sampling::seed,        &Sampling::offset};
  Sampling& sampling =
      sampling_.emplace(Sampling{.joint = call_.is_joint() ? 1U : 0U, .hashes_index = call_.has_one_seed() ? 1U : 0U});
  std::size_t floats = 0;
  std::size_t integers = 0;
  std::size_t arrays = 0;
  for (std::size_t i = 0; i < kMembers.size(); ++i) {
    segsort_parameter& parameter = sampling.*kMembers.at(i);
    if (call_.parameter(i) == Given::kAsArray) {
      Array array = call_.per_segment.at(arrays++);
      array.widen(plan_.shape_of_segments());
      parameter = {staging_.input(array).data, array.dtype.kind, 1};
    } else if (call_.parameter(i) == Given::kAsNumber) {
      parameter = i < kFloatParameters ? segsort_parameter{&call_.floats.at(floats++), SEGSORT_F64}
                                       : segsort_parameter{&call_.integers.at(integers++), SEGSORT_I64};
    }
  }
  args_.sampling = &sampling;
}

void Dispatch::add_keys_and_values() {
  for (std::size_t i = 0; i < call_.num_columns(); ++i)
    columns_.at(i).keys_in = rows_of(call_.column(i), Role::kKeys, args_.keys_stride, SEGSORT_BROADCAST_KEYS);
  if (plan_.groups_keys) grouping_->values_in = std::exchange(columns_[0].keys_in, grouping_->values_out);
  if (!call_.values.empty() && !plan_.gathers_values)
    args_.values_in = rows_of(call_.values[0], Role::kValues, args_.values_stride, SEGSORT_BROADCAST_VALUES);
}

// The library itself can sort one column in place, and read its rows where they are evenly spaced.
const void* Dispatch::rows_of(const Array& array, Role role, std::int64_t& stride, std::uint32_t broadcast) {
  const Array view = array.permuted(plan_.input_order);
  const bool is_one_column = call_.columns.empty();
  if (staging_.is_written(view)) {
    const bool keeps_places = call_.function == SEGSORT_SORT || call_.function == SEGSORT_TOP_P;
    const Array* const own = is_one_column && keeps_places ? result_for(role) : nullptr;
    const bool is_in_place =
        own != nullptr && own->data == array.data && own->strides == array.strides && view.is_dense();
    return is_in_place ? view.data : staging_.copy_of(view).data;
  }
  if (view.is_dense()) return view.data;

  const std::size_t row_axes = plan_.rows.size();
  std::int64_t step = 0;
  for (std::size_t i = 0; i < row_axes; ++i) step = view.shape[i] > 1 ? view.strides[i] : step;
  const std::int64_t item = array.bytes(call_.keys.shape.size());
  if (!is_one_column || call_.divides_rows() || !view.is_aligned() || step % item != 0 ||
      !view.has_even_steps(0, row_axes, step) || !view.has_even_steps(row_axes, view.shape.size(), view.dtype.size))
    return staging_.copy_of(view).data;
  stride = step / item;
  if (stride == 0) args_.flags |= broadcast;
  return view.data;
}

void Dispatch::add_masks() {
  if (call_.masks.empty()) return;
  if (!call_.columns.empty()) {
    for (std::size_t i = 0; i < call_.num_columns(); ++i) columns_.at(i).mask = joined_masks(i);
    return;
  }
  for (std::size_t i = 0; i < call_.masks.size(); ++i) masks_.at(i) = readable(call_.mask(i), i);
  args_.masks = masks_.data();
  args_.num_masks = call_.masks.size();
}

// For a copy at step 1 or later. A bitmap has the keys' bits in the order of their own axes.
Source Dispatch::source_of(const Mask& mask) {
  if (!mask.is_bitmap()) return {mask.array.permuted(plan_.input_order)};
  const Array bits = Array::dense(staging_.input(mask.array).data, mask.array.dtype, call_.keys.shape);
  return {bits.permuted(plan_.input_order), SEGSORT_FROM_BITS, mask.bit_offset};
}

// The index is that among the dispatch's masks, or of its column.
segsort_mask Dispatch::readable(const Mask& mask, std::size_t index) {
  const Source source = source_of(mask);
  if (mask.is_bitmap() && source.view.is_dense()) return {source.view.data, mask.bit_offset};
  args_.byte_masks |= 1U << index;
  if (!mask.is_bitmap()) return {staging_.input(source.view).data};
  const Array bytes = staging_.temporary(dtype_of_kind(SEGSORT_BOOL), source.view.shape);
  staging_.before(1).add(source, bytes);
  return {bytes.data};
}

// A column takes only one.
segsort_mask Dispatch::joined_masks(std::size_t column) {
  Few<std::size_t> own;
  for (std::size_t i = 0; i < call_.masks.size(); ++i) {
    if (call_.mask(i).applies_to(column)) own.push_back(i);
  }
  if (own.size() <= 1) return own.empty() ? segsort_mask{} : readable(call_.mask(own[0]), column);
  args_.byte_masks |= 1U << column;
  const Array bytes = staging_.temporary(dtype_of_kind(SEGSORT_BOOL), call_.keys.permuted(plan_.input_order).shape);
  for (std::size_t i = 0; i < own.size(); ++i) {
    const Source source = source_of(call_.mask(own[i]));
    staging_.before(1 + i).add(source, bytes, i == 0 ? SEGSORT_TO_ELEMENTS : SEGSORT_TO_ZEROS);
  }
  return {bytes.data};
}

}  // namespace segsort::arrays
