#include "dispatch/argument.h"

#include <algorithm>
#include <cstring>

#include "dispatch/strides.h"

namespace segsort {
namespace {

static_assert(kFaultOutOfRange == SEGSORT_FAULT_OUT_OF_RANGE && kFaultTooLong == SEGSORT_FAULT_TOO_LONG);
static_assert(kMostMasks == SEGSORT_MAX_MASKS && kMostSelected == SEGSORT_MAX_SELECTED);

Mask mask_of(const segsort_mask& mask) { return {static_cast<const u8*>(mask.bits), mask.bit_offset}; }

ValidityArguments validity_of(const segsort_dispatch_args& args) {
  ValidityArguments validity{.num_masks = static_cast<int>(args.num_masks),
                             .mask_out = args.mask_out,
                             .null_counts = reinterpret_cast<i64*>(args.null_counts)};
  std::transform(args.masks, args.masks + args.num_masks, validity.masks, mask_of);
  return validity;
}

RowArguments rows_of(const segsort_dispatch_args& args) {
  const Strides strides = strides_of(args);
  return {.gaps = {strides.keys - args.segment_length, strides.values - args.segment_length},
          .rows_per_item = 1 / static_cast<double>(std::max<i64>(args.segment_length, 1))};
}

ColumnArguments column_of(const segsort_column_args& given, const Type& type) {
  ColumnArguments column{given.keys_in, given.keys_out, mask_of(given.mask), given.mask_out};
  if (given.fill != nullptr) std::memcpy(column.fill, given.fill, type.size);
  return column;
}

// The quiet NaN with no sign and no payload, or zeros.
void write_default_fill(const Type& type, char* target) {
  std::memset(target, 0, type.size);
  if (type.family != Family::kFloat) return;
  const u64 nan = type.size == 8             ? 0x7ff8ULL << 48
                  : type.size == 4           ? 0x7fc00000
                  : type.kind == SEGSORT_F16 ? 0x7e00
                                             : 0x7fc0;
  std::memcpy(target, &nan, type.size);
}

}  // namespace

Arguments arguments_of(const segsort_dispatch_args& args, const Problem& problem) {
  return {.num_items = problem.items,
          .segments = {.begins = args.begin_offsets,
                       .ends = args.end_offsets,
                       .count = problem.segments,
                       .lengths = args.lengths,
                       .longest = problem.has_offsets ? args.max_segment_length : problem.longest,
                       .faults = args.faults},
          .rows = rows_of(args),
          .keys = {const_cast<void*>(args.keys_in), nullptr, nullptr, args.keys_out},
          .values = {const_cast<void*>(args.values_in), nullptr, nullptr, args.values_out},
          .top_k = {args.k, args.k_per_segment},
          .validity = validity_of(args),
          .answer = {args.results, args.offsets_out}};
}

void copy_states(const Spec& spec, const segsort_dispatch_args& args, Argument& argument) {
  const auto at = [&](std::size_t offset) { return &argument.states.at(offset - sizeof(Params)); };
  const auto copy = [&](std::size_t offset, const void* state, const Operator& op) {
    if (op.has_state()) std::memcpy(at(offset), state, op.state_size);
  };
  const StateLayout layout(spec);
  copy(layout.order, args.op_state, spec.order_operator());
  copy(layout.keys, args.keys_in, spec.key_reader);
  copy(layout.values, args.values_in, spec.value_reader);
  copy(layout.begins, args.begin_offsets, spec.offset_reader);
  copy(layout.ends, args.end_offsets, spec.offset_reader);
  copy(layout.lengths, args.lengths, spec.length_reader);
  copy(layout.k_per_segment, args.k_per_segment, spec.k_reader);

  if (spec.answer == Answer::kQuantiles) {
    write_default_fill(spec.fill(), at(layout.fill));
    const void* wanted = spec.method == SEGSORT_SELECT_RANKS ? static_cast<const void*>(args.ranks) : args.fractions;
    if (args.k > 0) std::memcpy(at(layout.wanted), wanted, args.k * sizeof(i64));
  }
  if (args.fill != nullptr) std::memcpy(at(layout.fill), args.fill, spec.fill().size);
  for (std::size_t i = 0; i < spec.columns.size(); ++i) {
    const ColumnArguments column = column_of(args.columns[i], spec.columns[i].type);
    std::memcpy(at(layout.columns + i * sizeof(column)), &column, sizeof(column));
  }
}

}  // namespace segsort
