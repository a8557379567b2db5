#include "dispatch/regions.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "dispatch/strides.h"
#include "io/arguments.h"
#include "spec/error.h"

namespace segsort {
namespace {

constexpr Type kByte{.size = 1};
constexpr Type kWord{.size = 4, .alignment = 4};
constexpr Type kCount{.size = 8, .alignment = 8};

constexpr std::array<std::string_view, kMostMasks> kMaskFields{"masks[0].bits", "masks[1].bits", "masks[2].bits",
                                                               "masks[3].bits", "masks[4].bits", "masks[5].bits",
                                                               "masks[6].bits", "masks[7].bits"};

struct Region {
  std::string_view field;
  std::uintptr_t begin;
  std::size_t bytes;
  std::string_view in_place_with;

  [[nodiscard]] bool overlaps(const Region& other) const {
    return begin >= other.begin ? begin - other.begin < other.bytes : other.begin - begin < bytes;
  }
};

// An output is checked against those before it, so inputs come first.
class Regions {
 public:
  void input(std::string_view field, const void* pointer, i64 count, const Type& type, i64 skipped = 0) {
    add({field, address(pointer), size(count, type)}, type, skipped, {});
  }

  void output(std::string_view field, const void* pointer, i64 count, const Type& type, std::string_view input = {}) {
    add({field, address(pointer), size(count, type), input}, type, 0, std::span(regions_).first(count_));
  }

  void optional_output(std::string_view field, const void* pointer, i64 count, const Type& type) {
    if (pointer != nullptr) output(field, pointer, count, type);
  }

 private:
  static std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
  static std::size_t size(i64 count, const Type& type) { return static_cast<std::size_t>(count) * type.size; }

  void add(Region region, const Type& type, i64 skipped, std::span<const Region> apart_from) {
    if (region.bytes == 0) return;
    require(region.begin != 0, "{} is null", region.field);
    require(region.begin % type.alignment == 0, "{} is not aligned to {} bytes", region.field, type.alignment);
    region.begin += size(skipped, type);
    for (const Region& other : apart_from) {
      if (!region.overlaps(other)) continue;
      const bool looks_in_place = region.begin == other.begin && other.field.ends_with("_in");
      require(region.in_place_with == other.field, "{} overlaps {}{}", region.field, other.field,
              looks_in_place ? "; only a sort of an array with no stride may write to that array" : "");
      require(region.begin == other.begin, "{} overlaps {} without being equal to it", region.field, other.field);
    }
    regions_.at(count_++) = region;
  }

  std::array<Region, 12 + kMostMasks> regions_{};
  std::size_t count_ = 0;
};

}  // namespace

void check_regions(const Spec& spec, const segsort_dispatch_args& args, std::size_t scratch_needed) {
  Regions regions;
  const auto unless_read = [](const Operator& reader, i64 count) { return reader.exists() ? 0 : count; };
  const i64 items = args.num_items;
  const i64 segments = args.num_segments;
  // Returns the name of the input, if the output may be the same array.
  const auto input_items = [&](std::string_view field, const void* pointer, const Operator& reader, const Type& type,
                               i64 stride) {
    const bool is_dense = stride == args.segment_length || (segments == 1 && items == args.segment_length);
    const i64 to_last_row = (segments - 1) * stride;
    const i64 extent = is_dense || items == 0 ? items : std::abs(to_last_row) + args.segment_length;
    regions.input(field, pointer, unless_read(reader, extent), type, is_dense ? 0 : std::min<i64>(to_last_row, 0));
    return is_dense && !spec.top_k ? field : "";
  };
  const Strides strides = strides_of(args);
  const std::string_view keys_in = input_items("keys_in", args.keys_in, spec.key_reader, spec.key, strides.keys);
  const std::string_view values_in =
      spec.reads_values() ? input_items("values_in", args.values_in, spec.value_reader, spec.value, strides.values)
                          : "";
  regions.input("lengths", args.lengths, unless_read(spec.length_reader, segments), spec.length);
  regions.input("begin_offsets", args.begin_offsets, unless_read(spec.offset_reader, segments), spec.offset);
  regions.input("end_offsets", args.end_offsets, unless_read(spec.offset_reader, segments), spec.offset);
  regions.input("k_per_segment", args.k_per_segment, unless_read(spec.k_reader, segments), spec.k_per_segment);
  for (std::size_t i = 0; i < args.num_masks && items > 0; ++i) {
    const segsort_mask& mask = args.masks[i];
    regions.input(kMaskFields.at(i), mask.bits, ceil_div<i64>(mask.bit_offset % 8 + items, 8), kByte,
                  mask.bit_offset / 8);
  }

  const i64 outputs = spec.top_k ? segments * args.k : items;
  if (spec.writes_keys) regions.output("keys_out", args.keys_out, outputs, spec.key, keys_in);
  regions.output("values_out", args.values_out, outputs, spec.value, values_in);
  regions.output("scratch", args.scratch, static_cast<i64>(scratch_needed), kByte);
  regions.optional_output("mask_out", args.mask_out, ceil_div<i64>(outputs, 32), kWord);
  regions.optional_output("null_counts", args.null_counts, segments, kCount);
  regions.optional_output("faults", args.faults, 1, kWord);
}

}  // namespace segsort
