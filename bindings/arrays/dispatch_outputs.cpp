// What a dispatch writes, and what is gathered by its positions.
#include <algorithm>

#include "arrays/dispatch.h"
#include "arrays/fill.h"

namespace segsort::arrays {
namespace {

constexpr std::uint64_t kNoPosition = ~std::uint64_t{0};

// The bits of a probability of 0, or of -inf.
std::uint64_t dropped_by_top_p(const Call& call) {
  const std::uint32_t kind = call.keys.dtype.kind;
  return call.method != 0 ? 0 : kind == SEGSORT_F32 ? 0xff800000 : kind == SEGSORT_BF16 ? 0xff80 : 0xfc00;
}

}  // namespace

const Array* Dispatch::result_for(Role role) const {
  const auto found = std::ranges::find(plan_.outputs, role, &Output::role);
  return found == plan_.outputs.end() ? nullptr : &results_[found - plan_.outputs.begin()];
}

Array Dispatch::written(const Array& result) {
  return staging_.output(result.permuted(plan_.result_order), keeps_unused());
}

// New results are padded, and `out` only with the caller's fill. What unique leaves unused is cut off, unless it has
// a size or its positions are followed.
void Dispatch::add_fills() {
  const bool is_top_k = call_.function == SEGSORT_TOP_K;
  if (call_.function == SEGSORT_SORT && !plan_.writes_all() && !keeps_unused()) args_.flags |= SEGSORT_COPY_GAPS;
  const bool pads = call_.packs() ? is_top_k || call_.size.has_value() || plan_.gathers()
                                  : is_top_k && !plan_.writes_all() && !keeps_unused();
  const bool is_asked_for = !call_.fill.empty() && !call_.packs();
  const bool hides_nulls =
      is_top_k && !call_.omits() && (result_for(Role::kMask) != nullptr || result_for(Role::kBitmap) != nullptr);
  if (hides_nulls) args_.flags |= SEGSORT_FILL_NULLS | (pads || is_asked_for ? 0 : SEGSORT_KEEP_UNUSED);
  if (!pads && !is_asked_for && !hides_nulls) return;
  for (std::size_t i = 0; i < call_.num_columns(); ++i) columns_.at(i).fill = &(fills_.at(i) = key_fill(plan_, i));
  if (!pads || call_.values.empty() || plan_.gathers_values) return;
  const Array& values = call_.values[0];
  value_fill_.assign(values.bytes(call_.keys.shape.size()) / 8 + 1, value_fill(values.dtype));
  args_.value_fill = value_fill_.data();
}

void Dispatch::add_positions() {
  if (plan_.positions.size == 0) return;
  const Array* const asked = plan_.gathers_offsets ? nullptr : result_for(Role::kPositions);
  if (asked != nullptr) {
    positions_ = written(*asked);
  } else {
    const Shape in_rows = Array::dense(nullptr, plan_.positions, plan_.result_shape).permuted(plan_.result_order).shape;
    positions_ = staging_.temporary(plan_.positions, in_rows);
    if (keeps_unused()) staging_.before().add(Source::of_fill(kNoPosition, positions_), positions_);
  }
  args_.values_out = positions_.data;
}

void Dispatch::add_output(const Output& output, const Array& result) {
  switch (output.role) {
    case Role::kKeys:
      if (!plan_.gathers_columns) {
        const Array keys = written(result);
        columns_.at(output.index).keys_out = keys.data;
        if (call_.function == SEGSORT_TOP_P && !plan_.writes_all() && !keeps_unused())
          staging_.before().add(Source::of_fill(dropped_by_top_p(call_), keys), keys);
      } else {
        const Array keys = Array::dense(const_cast<void*>(columns_.at(output.index).keys_in), output.dtype, {1});
        gather_in_array({.view = keys, .fill = key_fill(plan_, output.index)}, result);
      }
      break;
    case Role::kValues:
      if (plan_.gathers_values) return gather_values(call_.values[output.index], result);
      args_.values_out = written(result).data;
      break;
    case Role::kResults: {
      const Array results = written(result);
      args_.results = results.data;
      if (call_.function == SEGSORT_RANK && !plan_.writes_all())
        staging_.before().add(Source::of_fill(rank_fill(plan_), results), results);
      break;
    }
    case Role::kPositions:
      if (plan_.gathers_offsets) {
        const bool fills = !keeps_unused() || !call_.fill.empty();
        const Array offsets =
            Array::dense(nullptr, dtype_of_kind(SEGSORT_U8), call_.keys.shape).permuted(plan_.input_order);
        gather({offsets, SEGSORT_FROM_OFFSETS, 0, fills ? std::optional(kNoPosition) : std::nullopt}, result);
      }
      break;
    case Role::kWeights:
      if (sampling_) sampling_->log_probabilities = reinterpret_cast<float*>(written(result).data);
      if (!sampling_) args_.weights = written(result).data;
      break;
    case Role::kCounts:
      if (sampling_) sampling_->counts = reinterpret_cast<std::int32_t*>(written(result).data);
      break;
    case Role::kOffsets:
      args_.offsets_out = result.data;
      break;
    case Role::kInverse: {
      const Array inverse = staging_.output(result.permuted(plan_.input_order), false);
      args_.inverse = inverse.data;
      if (!plan_.writes_all_items()) staging_.before().add(Source::of_fill(kNoPosition, inverse), inverse);
      break;
    }
    case Role::kMask:
    case Role::kBitmap:
      add_mask_out(output, result);
  }
}

// The dispatch writes bitmaps only if all its masks are, and their bits lie in its own order.
void Dispatch::add_mask_out(const Output& output, const Array& result) {
  const Array flags = Array::dense(result.data, dtype_of_kind(SEGSORT_BOOL), plan_.result_shape);
  const std::uint32_t to_kind = output.role == Role::kBitmap ? SEGSORT_TO_BITS : SEGSORT_TO_ELEMENTS;
  segsort_column_args& column = columns_.at(output.index);
  if (plan_.gathers_columns) {
    const bool has_bytes = (args_.byte_masks >> output.index & 1) != 0;
    const Array mask = Array::dense(const_cast<void*>(column.mask.bits), flags.dtype, {1});
    return gather_in_array({mask, has_bytes ? SEGSORT_FROM_ELEMENTS : SEGSORT_FROM_BITS, column.mask.bit_offset, 0},
                           flags, to_kind);
  }

  const Array view = flags.permuted(plan_.result_order);
  const bool writes_bits = result_for(Role::kMask) == nullptr && view.is_dense();
  args_.flags |= SEGSORT_WHOLE_MASK_OUT | (writes_bits ? 0 : SEGSORT_BYTE_MASK_OUT);
  if (output.role == Role::kMask || writes_bits) {
    column.mask_out = reinterpret_cast<std::uint32_t*>(staging_.output(view, false).data);
    return;
  }
  const Array staged = staging_.temporary(flags.dtype, view.shape);
  column.mask_out = reinterpret_cast<std::uint32_t*>(staged.data);
  Source in_own_order{Array::dense(staged.data, flags.dtype, flags.shape)};
  for (std::size_t i = 0; i < plan_.result_order.size(); ++i)
    in_own_order.view.strides[plan_.result_order[i]] = staged.strides[i];
  staging_.after().add(in_own_order, flags, to_kind);
}

// Where no item goes, a sort leaves the input's own, and a top-k pads.
void Dispatch::gather_values(const Array& values, const Array& result) {
  Source source{values.permuted(plan_.input_order)};
  if (staging_.is_written(values) || !values.is_aligned()) source.view = staging_.copy_of(source.view);
  if (!plan_.writes_all() && !keeps_unused()) {
    if (call_.function == SEGSORT_SORT) {
      staging_.before().add({values}, result);
    } else {
      source.fill = value_fill(values.dtype);
    }
  }
  gather(source, result);
}

// Packed results have positions in all rows together, so their source must be dense.
void Dispatch::gather(const Source& source, const Array& result) {
  if (!call_.packs()) return gather_in_rows(source, result);
  Array all = source.view;
  if (source.kind != SEGSORT_FROM_ELEMENTS || !all.is_dense()) {
    all = staging_.temporary(result.dtype, all.shape);
    staging_.before(1).add({source.view, source.kind}, all);
  }
  gather_in_array({.view = Array::dense(all.data, result.dtype, result.shape), .fill = source.fill}, result);
}

// The source has rows as the keys do. Its axis along them gives way to the result's axes for a row's places.
void Dispatch::gather_in_rows(Source source, const Array& result) {
  Shape& strides = source.view.strides;
  if (call_.keys.shape.empty()) strides.insert(strides.begin(), 0);  // for its row of one key
  const auto along = strides.begin() + std::ssize(plan_.rows);
  source.positions = &positions_;
  source.num_positions = plan_.length;
  source.stride_of_position = *along;
  strides.insert(strides.erase(along), positions_.shape.size() - plan_.rows.size(), 0);
  staging_.after().add(source, result.is_aligned() ? result.permuted(plan_.result_order) : written(result));
}

// The source is the first of all its items, which are dense.
void Dispatch::gather_in_array(Source source, const Array& result, std::uint32_t to_kind) {
  source.positions = &positions_;
  source.num_positions = plan_.items();
  source.stride_of_position = std::exchange(source.view.strides[0], 0);
  staging_.after().add(source, result, to_kind);
}

}  // namespace segsort::arrays
