#include "dispatch/regions.h"

#include <array>
#include <cstdint>
#include <span>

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
      require(region.in_place_with == other.field, "{} overlaps {}", region.field, other.field);
      require(region.begin == other.begin, "{} overlaps {} without being equal to it", region.field, other.field);
    }
    regions_.at(count_++) = region;
  }

  std::array<Region, 11 + kMostMasks> regions_{};
  std::size_t count_ = 0;
};

}  // namespace

void check_regions(const Spec& spec, const segsort_dispatch_args& args, std::size_t scratch_needed) {
  Regions regions;
  const auto unless_read = [](const Operator& reader, i64 count) { return reader.exists() ? 0 : count; };
  const i64 items = args.num_items;
  const i64 segments = args.num_segments;
  regions.input("keys_in", args.keys_in, unless_read(spec.key_reader, items), spec.key);
  if (spec.reads_values())
    regions.input("values_in", args.values_in, unless_read(spec.value_reader, items), spec.value);
  regions.input("begin_offsets", args.begin_offsets, unless_read(spec.offset_reader, segments), spec.offset);
  regions.input("end_offsets", args.end_offsets, unless_read(spec.offset_reader, segments), spec.offset);
  regions.input("k_per_segment", args.k_per_segment, unless_read(spec.k_reader, segments), spec.k_per_segment);
  for (std::size_t i = 0; i < args.num_masks && items > 0; ++i) {
    const segsort_mask& mask = args.masks[i];
    regions.input(kMaskFields.at(i), mask.bits, ceil_div<i64>(mask.bit_offset % 8 + items, 8), kByte,
                  mask.bit_offset / 8);
  }

  const i64 outputs = spec.top_k ? segments * args.k : items;
  if (spec.writes_keys) regions.output("keys_out", args.keys_out, outputs, spec.key, spec.top_k ? "" : "keys_in");
  regions.output("values_out", args.values_out, outputs, spec.value, spec.top_k ? "" : "values_in");
  regions.output("scratch", args.scratch, static_cast<i64>(scratch_needed), kByte);
  regions.optional_output("mask_out", args.mask_out, ceil_div<i64>(outputs, 32), kWord);
  regions.optional_output("null_counts", args.null_counts, segments, kCount);
  regions.optional_output("faults", args.faults, 1, kWord);
}

}  // namespace segsort
