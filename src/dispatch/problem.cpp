#include "dispatch/problem.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "spec/error.h"

namespace segsort {
namespace {

void check_count(i64 count, std::string_view field) {
  require(count >= 0, "{} is {}, which is negative", field, count);
  if (count > kMostItems) fail(SEGSORT_ERROR_UNSUPPORTED, "{} is {}; the limit is {}", field, count, kMostItems);
}

void check_positions_fit(const Spec& spec, const Extent& extent) {
  if (spec.index == SEGSORT_NO_INDEX || spec.value.size == 8) return;
  const i64 positions = i64{1} << (spec.value.family == Family::kSigned ? 31 : 32);
  if (spec.index == SEGSORT_INDEX_IN_ARRAY) {
    require(extent.items <= positions, "with num_items, positions up to {} would not fit values.type, {}",
            extent.items - 1, spec.value.name);
  } else {
    require(extent.longest <= positions,
            "positions up to {} might not fit values.type, {}: use a wider type or a smaller {}", extent.longest - 1,
            spec.value.name, spec.offset.exists() ? "max_segment_length" : "segment_length");
  }
}

void refuse_unless(bool applies, bool set, std::string_view field, std::string_view reason) {
  require(applies || !set, "{} must not be set: {}", field, reason);
}

void refuse_unused_fields(const Spec& spec, const segsort_dispatch_args& args) {
  refuse_unless(spec.writes_keys, args.keys_out != nullptr, "keys_out",
                "the handle was built with SEGSORT_BUILD_NO_KEYS_OUT");
  constexpr std::string_view kNoValues = "the handle was built with no values";
  refuse_unless(spec.value.exists(), args.values_in != nullptr, "values_in", kNoValues);
  refuse_unless(spec.value.exists(), args.values_out != nullptr, "values_out", kNoValues);
  constexpr std::string_view kNoOffsets = "the handle was built with no offsets";
  refuse_unless(spec.offset.exists(), args.begin_offsets != nullptr, "begin_offsets", kNoOffsets);
  refuse_unless(spec.offset.exists(), args.end_offsets != nullptr, "end_offsets", kNoOffsets);
  constexpr std::string_view kNoTopK = "the handle was not built for SEGSORT_TOP_K";
  refuse_unless(false, args.k != 0, "k", kNoTopK);
  refuse_unless(false, args.k_per_segment != nullptr, "k_per_segment", kNoTopK);
  constexpr std::string_view kNoNulls = "the handle was built with no null_order";
  refuse_unless(false, args.masks != nullptr, "masks", kNoNulls);
  refuse_unless(false, args.num_masks != 0, "num_masks", kNoNulls);
  refuse_unless(false, args.mask_out != nullptr, "mask_out", kNoNulls);
  refuse_unless(false, args.null_counts != nullptr, "null_counts", kNoNulls);
  refuse_unless(spec.order_operator().exists(), args.op_state != nullptr, "op_state",
                "the handle was built with no less or project");
}

void check_state(const Operator& op, const void* state, std::string_view field) {
  if (!op.exists()) return;
  require(state != nullptr || !op.has_state(), "{} is null; it must point to the state of {}", field, op.name);
  require(state == nullptr || op.has_state(), "{} must not be set: {} has no state", field, op.name);
}

void check_states(const Spec& spec, const segsort_dispatch_args& args) {
  check_state(spec.order_operator(), args.op_state, "op_state");
  check_state(spec.key_reader, args.keys_in, "keys_in");
  check_state(spec.value_reader, args.values_in, "values_in");
  check_state(spec.offset_reader, args.begin_offsets, "begin_offsets");
  check_state(spec.offset_reader, args.end_offsets, "end_offsets");
}

// Device memory that a dispatch touches.
struct Region {
  std::string_view field;
  std::uintptr_t begin;
  std::size_t bytes;
  std::size_t alignment;
  bool written = false;
  std::string_view in_place_with;

  Region(std::string_view name, const void* pointer, i64 count, const Type& type)
      : field(name),
        begin(reinterpret_cast<std::uintptr_t>(pointer)),
        bytes(static_cast<std::size_t>(count) * type.size),
        alignment(type.alignment) {}

  [[nodiscard]] Region as_output(std::string_view input = {}) const {
    Region output = *this;
    output.written = true;
    output.in_place_with = input;
    return output;
  }

  [[nodiscard]] bool overlaps(const Region& other) const {
    return bytes > 0 && other.bytes > 0 &&
           (begin >= other.begin ? begin - other.begin < other.bytes : other.begin - begin < bytes);
  }
};

void check_regions(std::span<const Region> regions) {
  for (const Region& region : regions) {
    require(region.bytes == 0 || region.begin != 0, "{} is null", region.field);
    require(region.bytes == 0 || region.begin % region.alignment == 0, "{} is not aligned to {} bytes", region.field,
            region.alignment);
  }
  for (const Region& output : regions) {
    if (!output.written) continue;
    for (const Region& other : regions) {
      if (&other == &output || !output.overlaps(other)) continue;
      require(output.in_place_with == other.field, "{} overlaps {}", output.field, other.field);
      require(output.begin == other.begin, "{} overlaps {} without being equal to it", output.field, other.field);
    }
  }
}

}  // namespace

Extent check_extent(const Spec& spec, const segsort_dispatch_args& args) {
  check_count(args.num_items, "num_items");
  check_count(args.num_segments, "num_segments");
  require(args.max_segment_length >= 0, "max_segment_length is {}, which is negative", args.max_segment_length);
  require(args.segment_length >= 0, "segment_length is {}, which is negative", args.segment_length);
  refuse_unless(spec.offset.exists(), args.max_segment_length != 0, "max_segment_length",
                "the handle was built with no offsets");
  refuse_unless(!spec.offset.exists(), args.segment_length != 0, "segment_length", "the handle was built with offsets");

  Extent extent{args.num_items, args.num_segments, args.num_items};
  if (spec.offset.exists()) {
    if (args.max_segment_length != 0) extent.longest = std::min(extent.longest, i64{args.max_segment_length});
  } else if (args.num_items > 0) {
    require(args.num_segments == 0 || args.segment_length <= args.num_items / args.num_segments,
            "num_segments, {}, times segment_length, {}, is more than num_items, {}", args.num_segments,
            args.segment_length, args.num_items);
    extent.items = args.num_segments * args.segment_length;
    extent.longest = args.segment_length;
  }
  if (extent.segments == 0) extent = {};
  check_positions_fit(spec, extent);
  return extent;
}

bool check_arrays(const Spec& spec, const segsort_dispatch_args& args, const Extent& extent,
                  std::size_t scratch_needed) {
  refuse_unused_fields(spec, args);
  // With no items, a segment can still be out of range.
  const bool may_fault = args.faults != nullptr && (args.begin_offsets != nullptr || spec.offset_reader.exists());
  if (extent.segments == 0 || (extent.items == 0 && !may_fault)) return false;

  check_states(spec, args);
  if (scratch_needed > args.scratch_size) {
    fail(SEGSORT_ERROR_TOO_SMALL, "scratch_size is {}, and this dispatch needs {} bytes", args.scratch_size,
         scratch_needed);
  }
  constexpr Type kByte{.size = 1};
  constexpr Type kWord{.size = 4, .alignment = 4};
  const i64 items = args.num_items;
  const auto unless_read = [](const Operator& reader, i64 count) { return reader.exists() ? 0 : count; };
  const std::array regions{
      Region("keys_in", args.keys_in, unless_read(spec.key_reader, items), spec.key),
      Region("keys_out", args.keys_out, spec.writes_keys ? items : 0, spec.key).as_output("keys_in"),
      Region("values_in", args.values_in, unless_read(spec.value_reader, spec.reads_values() ? items : 0), spec.value),
      Region("values_out", args.values_out, items, spec.value).as_output("values_in"),
      Region("begin_offsets", args.begin_offsets, unless_read(spec.offset_reader, extent.segments), spec.offset),
      Region("end_offsets", args.end_offsets, unless_read(spec.offset_reader, extent.segments), spec.offset),
      Region("scratch", args.scratch, static_cast<i64>(scratch_needed), kByte).as_output(),
      Region("faults", args.faults, args.faults != nullptr ? 1 : 0, kWord).as_output(),
  };
  check_regions(regions);
  return true;
}

}  // namespace segsort
