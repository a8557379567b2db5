#include "dispatch/in_order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "dispatch/argument.h"
#include "dispatch/outputs.h"

namespace segsort {
namespace {

constexpr u64 kNoPosition = ~u64{0};

// The bits of a probability of 0, or of -inf.
u64 dropped_by_top_p(const Spec& spec) {
  if (spec.method == SEGSORT_TOP_P_PROBABILITIES) return 0;
  return ((u64{1} << 8 * spec.key.size) - 1) >> spec.key.mantissa_bits << spec.key.mantissa_bits;
}

// The bits of 0, or of a NaN as omitted items get it.
u64 no_rank(const Spec& spec) {
  if (!spec.omits_ranks || !spec.result.has_nans()) return 0;
  return spec.result.size == 4 ? std::bit_cast<u32>(NAN) : std::bit_cast<u64>(f64{NAN});
}

}  // namespace

InOrder::InOrder(const Spec& spec, const segsort_dispatch_args& given, const Problem& problem, void* memory)
    : plain(given),
      spec_(spec),
      given_(given),
      bounds_(problem.bounds),
      only_counts_(memory == nullptr),
      arena_(memory) {
  if (spec.columns.empty()) plain.keys_in = gathered(spec.key, given.keys_in);
  for (std::size_t i = 0; i < spec.columns.size(); ++i) {
    if (!only_counts_) columns_.at(i) = given.columns[i];
    columns_.at(i).keys_in = gathered(spec.columns[i].type, columns_.at(i).keys_in);
    plain.columns = columns_.data();
  }
  if (spec.reads_values()) plain.values_in = gathered(spec.value, given.values_in);
  if (spec.has(SEGSORT_BUILD_WEIGHTED))
    plain.item_weights.data = gathered(known_types()[given.item_weights.kind], given.item_weights.data);
  gather_masks();
  redirect_results();
  if (spec.index == SEGSORT_INDEX_IN_ROW || spec.index == SEGSORT_INDEX_IN_ARRAY) trace_positions();

  if (only_counts_) return;
  plain.scratch = static_cast<std::byte*>(memory) + size();
  plain.scratch_size -= size();
}

// They become masks of bytes.
void InOrder::gather_masks() {
  for (std::size_t i = 0; i < std::min(given_.num_masks, masks_.size()); ++i) {
    masks_.at(i) = gathered(only_counts_ ? segsort_mask{} : given_.masks[i], i);
    plain.masks = masks_.data();
  }
  for (std::size_t i = 0; i < spec_.columns.size(); ++i) {
    segsort_mask& mask = columns_.at(i).mask;
    if (spec_.columns[i].nullable() && (only_counts_ || mask.bits != nullptr)) mask = gathered(mask, i);
  }
}

void InOrder::redirect_results() {
  if (spec_.is(Algorithm::kRank)) scatter_later(plain.results, spec_.result, no_rank(spec_));
  if (spec_.has(SEGSORT_BUILD_INVERSE)) scatter_later(plain.inverse, spec_.result, kNoPosition);
  if (spec_.is(Algorithm::kTopP) && spec_.writes_keys)
    scatter_later(plain.keys_out, spec_.key, dropped_by_top_p(spec_));
}

// The caller gets the order's entry at each position that the plain dispatch writes. Both may have either width.
void InOrder::trace_positions() {
  const Type& position = spec_.value;
  const i64 outputs =
      spec_.is(Algorithm::kTopP) ? given_.num_segments : outputs_of(spec_, given_) * (spec_.interpolates() ? 2 : 1);
  plain.values_out = arena_.take_bytes(outputs * position.size);
  const bool writes_all = spec_.is(Algorithm::kSelect) || spec_.is(Algorithm::kTopP) ||
                          has_flag(given_, SEGSORT_COPY_GAPS) || (!only_counts_ && fills_unused(given_));
  if (!writes_all) fill_first(plain.values_out, outputs, position, kNoPosition);

  const void* entries = given_.order.data;
  u32 entry_size = known_types()[given_.order.kind].size;
  const bool is_flat = spec_.index == SEGSORT_INDEX_IN_ARRAY || bounds_.rows == 1;
  if (is_flat && bounds_.rows > 1) {
    void* const in_array = arena_.take_bytes(given_.num_items * position.size);
    before.emplace_back(by_order(position, nullptr, in_array)).from_kind = SEGSORT_FROM_OFFSETS;
    entries = in_array;
    entry_size = position.size;
  }

  const u32 size = std::min(entry_size, position.size);
  const i64 rows = is_flat ? 1 : bounds_.rows;
  const i64 per_row = outputs / rows;
  const i64 from_step = entry_size / size;
  const i64 to_step = position.size / size;
  const i64 from_row = bounds_.are_shared ? 0 : bounds_.row_length * from_step;
  segsort_copy_args copy{.from = entries,
                         .to = given_.values_out,
                         .axes = axes_
                                     .emplace_back(std::array<segsort_axis, 3>{
                                         {{rows, from_row, per_row * to_step, per_row}, {per_row, 0, to_step, 1}}})
                                     .data(),
                         .num_axes = 2,
                         .element_size = size,
                         .position_size = position.size,
                         .positions = plain.values_out,
                         .num_positions = given_.num_items / rows,
                         .stride_of_position = from_step,
                         .fill = writes_all ? &kNoPosition : nullptr};
  after.push_back(copy);
  if (to_step == 1 || only_counts_ || outputs == 0) return;

  // The upper halves are offsets that never leave 0.
  copy.axes = axes_.emplace_back(std::array<segsort_axis, 3>{{{outputs, 0, to_step, 1}}}).data();
  copy.num_axes = 1;
  copy.to = static_cast<u32*>(copy.to) + 1;
  copy.from_kind = SEGSORT_FROM_OFFSETS;
  copy.stride_of_position = 0;
  after.push_back(copy);
}

segsort_copy_args InOrder::by_order(const Type& item, const void* from, void* to) {
  const u32 size = std::min<u32>(item.alignment, 8);
  const i64 units = item.size / size;
  const i64 length = bounds_.row_length;
  const auto& axes = axes_.emplace_back(
      std::array<segsort_axis, 3>{{{bounds_.rows, length * units, length * units, bounds_.are_shared ? 0 : length},
                                   {length, 0, units, 1},
                                   {units, 1, 1, 0}}});
  return {.from = from,
          .to = to,
          .axes = axes.data(),
          .num_axes = axes.size(),
          .element_size = size,
          .position_size = known_types()[given_.order.kind].size,
          .positions = given_.order.data,
          .num_positions = length,
          .stride_of_position = units};
}

const void* InOrder::gathered(const Type& item, const void* array) {
  return before.emplace_back(by_order(item, array, arena_.take_bytes(given_.num_items * item.size))).to;
}

segsort_mask InOrder::gathered(const segsort_mask& mask, std::size_t index) {
  const void* const bytes = gathered(known_types()[SEGSORT_BOOL], mask.bits);
  before.back().from_offset = mask.bit_offset;
  if ((given_.byte_masks >> index & 1) == 0) before.back().from_kind = SEGSORT_FROM_BITS;
  plain.byte_masks |= 1U << index;
  return {bytes};
}

// The plain dispatch writes only the items of segments.
void InOrder::scatter_later(void*& array, const Type& item, u64 outside) {
  void* const in_order = arena_.take_bytes(given_.num_items * item.size);
  fill_first(in_order, given_.num_items, item, outside);
  void* const target = std::exchange(array, in_order);
  constexpr PlacePolicy kPolicy;
  const i64 items = std::min<i64>(given_.num_items, kPolicy.most_items_in_order);
  if (!spec_.is(Algorithm::kTopP) && !spec_.for_host && items >= kPolicy.fewest_items) {
    const place::InOrder numbers{items, numbers_of(given_.order), in_order,
                                 outside & (~u64{0} >> (64 - 8 * item.size))};
    placing = {.items = items, .segments = 1, .longest = items, .to_place = numbers};
    places = bounds_.rows == 1 && items == given_.num_items;
    if (places) return;
  }
  after.emplace_back(by_order(item, in_order, target)).to_kind = SEGSORT_TO_POSITIONS;
  segsort_axis& along = axes_.back()[1];
  std::swap(along.from_stride, along.to_stride);
}

void InOrder::fill_first(void* array, i64 count, const Type& item, u64 bits) {
  before.push_back({.to = array,
                    .axes = axes_.emplace_back(std::array<segsort_axis, 3>{{{count, 0, 1, 0}}}).data(),
                    .num_axes = 1,
                    .element_size = item.size,
                    .from_kind = SEGSORT_FROM_FILL,
                    .fill = &fills_.emplace_back(bits)});
}

}  // namespace segsort
