#include "dispatch/argument.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "dispatch/outputs.h"
#include "dispatch/sampling.h"
#include "dispatch/segments.h"
#include "dispatch/strides.h"

namespace segsort {
namespace {

static_assert(kFaultOutOfRange == SEGSORT_FAULT_OUT_OF_RANGE && kFaultTooLong == SEGSORT_FAULT_TOO_LONG);
static_assert(kFaultDecreasing == SEGSORT_FAULT_DECREASING && kFaultNegativeSize == SEGSORT_FAULT_NEGATIVE_SIZE);
static_assert(kFaultIdDecreases == SEGSORT_FAULT_ID_DECREASES && kFaultIdOutOfRange == SEGSORT_FAULT_ID_OUT_OF_RANGE);
static_assert(kFaultOverlap == SEGSORT_FAULT_OVERLAP && kFaultOrder == SEGSORT_FAULT_ORDER);
static_assert(kMostMasks == SEGSORT_MAX_MASKS && kMostSelected == SEGSORT_MAX_SELECTED);

// The index is that among the masks, or of its column.
Mask mask_of(const segsort_dispatch_args& args, const segsort_mask& mask, std::size_t index) {
  const auto* bits = static_cast<const u8*>(mask.bits);
  const bool has_bytes = (args.byte_masks >> index & 1) != 0 && bits != nullptr;
  return has_bytes ? Mask{bits + mask.bit_offset, Mask::kOfBytes} : Mask{bits, mask.bit_offset};
}

ValidityArguments validity_of(const segsort_dispatch_args& args) {
  ValidityArguments validity{.num_masks = static_cast<int>(args.num_masks),
                             .writes_bytes = has_flag(args, SEGSORT_BYTE_MASK_OUT),
                             .mask_out = args.mask_out,
                             .null_counts = reinterpret_cast<i64*>(args.null_counts)};
  for (std::size_t i = 0; i < args.num_masks; ++i) validity.masks[i] = mask_of(args, args.masks[i], i);
  return validity;
}

SegmentArguments segments_of(const segsort_dispatch_args& args, const Problem& problem) {
  const GivenBounds& bounds = problem.bounds;
  SegmentArguments segments{.begins = has_one_array(args) ? args.bounds : args.begin_offsets,
                            .ends = args.end_offsets,
                            .count = problem.segments,
                            .lengths = args.lengths,
                            .longest = problem.has_offsets ? args.max_segment_length : problem.longest,
                            .faults = args.faults};
  if (args.segments_as == SEGSORT_AS_OFFSETS && args.bounds != nullptr)
    segments.ends = static_cast<const char*>(args.bounds) + (bounds.are_wide ? 8 : 4);
  if (bounds.are_consecutive && !has_flag(args, SEGSORT_DISJOINT)) segments.fault_if_reversed = kFaultDecreasing;
  segments.surely_in_range = std::min<i64>(args.num_items, INT32_MAX);
  segments.surely_short = std::min<i64>(problem.longest, INT32_MAX);
  return segments;
}

RowArguments rows_of(const segsort_dispatch_args& args, i64 length) {
  const Strides strides = strides_of(args);
  return {.gaps = {strides.keys - args.segment_length, strides.values - args.segment_length},
          .length = length,
          .rows_per_item = 1 / static_cast<double>(std::max<i64>(length, 1))};
}

// A top-k by position orders the items itself. Other answers count on the order of the sorted copy.
TopKArguments top_k_of(const Spec& spec, const segsort_dispatch_args& args) {
  const bool allows_any_order = has_flag(args, SEGSORT_ANY_ORDER) && spec.answer() == Answer::kNone;
  return {.k = args.k,
          .k_per_segment = args.k_per_segment,
          .fills_values = args.value_fill != nullptr,
          .in_any_order = spec.by_position || allows_any_order};
}

char* state_in(Argument& argument, std::size_t offset) { return &argument.states.at(offset - sizeof(Params)); }

void copy_state(Argument& argument, std::size_t offset, const void* state, const Operator& op) {
  if (op.has_state()) std::memcpy(state_in(argument, offset), state, op.state_size);
}

}  // namespace

Arguments arguments_of(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  return {.num_items = problem.items,
          .segments = segments_of(args, problem),
          .rows = rows_of(args, problem.bounds.row_length),
          .keys = {const_cast<void*>(args.keys_in), args.keys_out},
          .values = {const_cast<void*>(args.values_in), args.values_out},
          .top_k = top_k_of(spec, args),
          .validity = problem.check == Check::kOnly ? ValidityArguments{} : validity_of(args),
          .answer = {.results = args.results,
                     .offsets = args.offsets_out,
                     .weights = args.weights,
                     .inverse = args.inverse,
                     .outputs = outputs_of(spec, args),
                     .fractions = numbers_of(args.device_fractions),
                     .item_weights = numbers_of(args.item_weights)}};
}

ColumnArguments column_of(const segsort_dispatch_args& args, std::size_t index, const KeyColumn& order) {
  const segsort_column_args& given = args.columns[index];
  ColumnArguments column{given.keys_in, given.keys_out, mask_of(args, given.mask, index), given.mask_out,
                         sense_of(order)};
  if (given.fill != nullptr) std::memcpy(column.fill, given.fill, order.type.size);
  return column;
}

const void* default_fill(const Type& type) {
  static constexpr std::array<u64, 5> kNans{0x7e00, 0x7fc0, 0x7fc00000, 0x7ff8ULL << 48, 1ULL << 63};
  static constexpr std::array<char, kLargestTypeSize> kZeros{};
  if (!type.has_nans()) return kZeros.data();
  return type.kind == SEGSORT_TIME ? &kNans.back() : &kNans.at(type.kind - SEGSORT_F16);
}

Numbers numbers_of(const segsort_array& array) {
  const Type& type = known_types()[array.kind];
  const int of_integer = 2 * std::countr_zero(type.size) + (type.family == Family::kSigned ? 0 : 1);
  return {array.data, static_cast<Numbers::Kind>(type.family == Family::kFloat ? Numbers::kF16 + type.kind - SEGSORT_F16
                                                                               : of_integer)};
}

void copy_wanted(const Spec& spec, const segsort_dispatch_args& args, i64 first, Argument& argument) {
  const void* given = args.ranks != nullptr ? static_cast<const void*>(args.ranks) : args.fractions;
  WantedRanks wanted{};
  if (given != nullptr)
    std::memcpy(&wanted, static_cast<const u64*>(given) + first,
                std::min<i64>(args.k - first, kMostSelected) * sizeof(u64));
  std::memcpy(state_in(argument, StateLayout(spec).wanted), &wanted, sizeof(wanted));
}

void copy_states_of_bounds(const Spec& spec, const segsort_dispatch_args& args, Argument& argument) {
  const StateLayout layout(spec);
  copy_state(argument, layout.begins, args.begin_offsets, spec.offset_reader);
  copy_state(argument, layout.ends, args.end_offsets, spec.offset_reader);
  copy_state(argument, layout.lengths, args.lengths, spec.length_reader);
}

void copy_states(const Spec& spec, const segsort_dispatch_args& args, Argument& argument) {
  const auto at = [&](std::size_t offset) { return state_in(argument, offset); };
  const StateLayout layout(spec);
  copy_states_of_bounds(spec, args, argument);
  copy_state(argument, layout.order, args.op_state, spec.order_operator());
  copy_state(argument, layout.keys, args.keys_in, spec.key_reader);
  copy_state(argument, layout.values, args.values_in, spec.value_reader);
  copy_state(argument, layout.k_per_segment, args.k_per_segment, spec.k_reader);

  if (spec.is(Algorithm::kSelect)) {
    std::memcpy(at(layout.fill), default_fill(spec.fill()), spec.fill().size);
    copy_wanted(spec, args, 0, argument);
  }
  if (spec.is(Algorithm::kTopP)) {
    const SamplingArguments sampling = sampling_of(args);
    std::memcpy(at(layout.sampling), &sampling, sizeof(sampling));
  }
  if (args.fill != nullptr) std::memcpy(at(layout.fill), args.fill, spec.fill().size);
  if (args.value_fill != nullptr) std::memcpy(at(layout.value_fill), args.value_fill, spec.value.size);
  for (std::size_t i = 0; i < spec.columns.size(); ++i) {
    ColumnArguments column = column_of(args, i, spec.columns[i]);
    if (spec.stands_in) {
      column.type = type_in_stand_in(spec.columns[i].type);
      column.shift = bits_of(std::span(spec.columns).subspan(i + 1));
    }
    std::memcpy(at(layout.columns + i * sizeof(column)), &column, sizeof(column));
  }
}

}  // namespace segsort
