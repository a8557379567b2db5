#include "dispatch/regions.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "dispatch/outputs.h"
#include "dispatch/sampling.h"
#include "dispatch/segments.h"
#include "dispatch/strides.h"
#include "io/arguments.h"
#include "spec/error.h"

namespace segsort {
namespace {

constexpr Type kByte{.size = 1};
constexpr Type kWord{.size = 4, .alignment = 4};
constexpr Type kCount{.size = 8, .alignment = 8};

// A field of the arguments, or of an element of one of their arrays.
struct Field {
  std::string_view name;
  std::string_view array;
  std::size_t index = 0;

  Field(const char* its_name = "") : name(its_name) {}  // NOLINT(google-explicit-constructor)
  Field(std::string_view of_array, std::size_t at, std::string_view member)
      : name(member), array(of_array), index(at) {}

  [[nodiscard]] std::string text() const {
    return array.empty() ? std::string(name) : fmt::format("{}[{}].{}", array, index, name);
  }
};

struct Region {
  Field field;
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
  void input(const Field& field, const void* pointer, i64 count, const Type& type, i64 skipped = 0) {
    add({field, address(pointer), size(count, type)}, type, skipped, {});
  }

  void input(const Field& field, const segsort_array& array, i64 count) {
    input(field, array.data, count, known_types()[array.kind]);
  }

  void output(const Field& field, const void* pointer, i64 count, const Type& type, std::string_view input = {}) {
    add({field, address(pointer), size(count, type), input}, type, 0, std::span(regions_).first(count_));
  }

  void optional_output(const Field& field, const void* pointer, i64 count, const Type& type) {
    if (pointer != nullptr) output(field, pointer, count, type);
  }

  void mask(const Field& field, const segsort_mask& mask, i64 items, bool has_bytes) {
    const i64 per_byte = has_bytes ? 1 : 8;
    const i64 bytes = ceil_div<i64>(mask.bit_offset % per_byte + items, per_byte);
    if (items > 0) input(field, mask.bits, bytes, kByte, mask.bit_offset / per_byte);
  }

  void mask_out(const Field& field, const void* pointer, i64 items, bool has_bytes) {
    optional_output(field, pointer, has_bytes ? items : ceil_div<i64>(items, 32), has_bytes ? kByte : kWord);
  }

 private:
  template <class... Args>
  [[noreturn]] static void refuse(fmt::format_string<Args...> format, Args&&... args) {
    fail(SEGSORT_ERROR_INVALID_ARGUMENT, format, std::forward<Args>(args)...);
  }

  static std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
  static std::size_t size(i64 count, const Type& type) { return static_cast<std::size_t>(count) * type.size; }

  void add(Region region, const Type& type, i64 skipped, std::span<const Region> apart_from) {
    if (region.bytes == 0) return;
    if (region.begin == 0) refuse("{} is null", region.field.text());
    if (region.begin % type.alignment != 0)
      refuse("{} is not aligned to {} bytes", region.field.text(), type.alignment);
    region.begin += size(skipped, type);
    for (const Region& other : apart_from) {
      if (!region.overlaps(other)) continue;
      const bool may_be_equal = region.in_place_with == other.field.name;
      if (may_be_equal && region.begin == other.begin) continue;
      const bool looks_in_place = region.begin == other.begin && other.field.name.ends_with("_in");
      refuse("{} overlaps {}{}", region.field.text(), other.field.text(),
             may_be_equal     ? " without being equal to it"
             : looks_in_place ? "; only a sort or a top-p of one column with no stride may write to its input"
                              : "");
    }
    regions_.at(count_++) = region;
  }

  std::array<Region, 16 + 4 * SEGSORT_MAX_COLUMNS> regions_;
  std::size_t count_ = 0;
};

i64 unless_read(const Operator& reader, i64 count) { return reader.exists() ? 0 : count; }

void add_bounds(Regions& regions, const Spec& spec, const segsort_dispatch_args& args, const GivenBounds& bounds) {
  regions.input("lengths", args.lengths, unless_read(spec.length_reader, args.num_segments), spec.length);
  if (!spec.offset.exists()) return;
  const i64 count = unless_read(spec.offset_reader, count_of_bounds(args, bounds));
  const Type type = type_of_bounds(spec, args);
  if (has_one_array(args)) return regions.input("bounds", args.bounds, count, type);
  regions.input("begin_offsets", args.begin_offsets, count, type);
  regions.input("end_offsets", args.end_offsets, count, type);
}

// The inputs come first.
void add_sampling(Regions& regions, const segsort_sampling& sampling, i64 segments) {
  for (const ParameterField& field : kParameterFields) {
    const segsort_parameter& given = sampling.*field.member;
    if (given.per_segment != 0) regions.input(field.name, given.data, segments, known_types()[given.kind]);
  }
  regions.optional_output("counts", sampling.counts, segments, kWord);
  regions.optional_output("log_probabilities", sampling.log_probabilities, segments, kWord);
}

}  // namespace

void check_regions(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem,
                   std::size_t scratch_needed) {
  Regions regions;
  add_bounds(regions, spec, args, problem.bounds);
  regions.input("order", args.order, problem.bounds.are_shared ? problem.bounds.row_length : args.num_items);
  if (problem.check == Check::kOnly) {
    if (spec.is(Algorithm::kGroup)) regions.input("keys_in", args.keys_in, args.num_items, spec.key);
    return regions.output("scratch", args.scratch, static_cast<i64>(scratch_needed), kByte);
  }

  const auto has_bytes = [&](std::size_t mask) { return (args.byte_masks >> mask & 1) != 0; };
  const bool writes_bytes = has_flag(args, SEGSORT_BYTE_MASK_OUT);
  const i64 items = args.num_items;
  const i64 segments = args.num_segments;
  // Returns the name of the input, if the output may be the same array.
  const auto input_items = [&](const char* field, const void* pointer, const Operator& reader, const Type& type,
                               i64 stride) {
    const bool is_dense = stride == args.segment_length || (segments == 1 && items == args.segment_length);
    const i64 to_last_row = (segments - 1) * stride;
    const i64 extent = is_dense || items == 0 ? items : std::abs(to_last_row) + args.segment_length;
    regions.input(field, pointer, unless_read(reader, extent), type, is_dense ? 0 : std::min<i64>(to_last_row, 0));
    const bool keeps_places = spec.is(Algorithm::kSort) || spec.is(Algorithm::kTopP);
    return is_dense && keeps_places && spec.columns.empty() ? field : "";
  };
  const Strides strides = strides_of(args);
  const std::string_view keys_in =
      spec.columns.empty() ? input_items("keys_in", args.keys_in, spec.key_reader, spec.key, strides.keys) : "";
  const std::string_view values_in =
      spec.reads_values() ? input_items("values_in", args.values_in, spec.value_reader, spec.value, strides.values)
                          : "";
  const i64 ks = problem.bounds.share_k ? segments / problem.bounds.rows : segments;
  regions.input("k_per_segment", args.k_per_segment, unless_read(spec.k_reader, ks), spec.k_per_segment);
  for (std::size_t i = 0; i < args.num_masks; ++i)
    regions.mask({"masks", i, "bits"}, args.masks[i], items, has_bytes(i));
  for (std::size_t i = 0; i < spec.columns.size(); ++i) {
    const segsort_column_args& column = args.columns[i];
    regions.input({"columns", i, "keys_in"}, column.keys_in, items, spec.columns[i].type);
    if (column.mask.bits != nullptr) regions.mask({"columns", i, "mask.bits"}, column.mask, items, has_bytes(i));
  }
  regions.input("device_fractions", args.device_fractions, args.k);
  regions.input("item_weights", args.item_weights, items);
  if (args.sampling != nullptr) add_sampling(regions, *args.sampling, segments);

  const i64 outputs = outputs_of(spec, args);
  for (std::size_t i = 0; i < spec.columns.size() && spec.writes_keys; ++i) {
    regions.output({"columns", i, "keys_out"}, args.columns[i].keys_out, outputs, spec.columns[i].type);
    regions.mask_out({"columns", i, "mask_out"}, args.columns[i].mask_out, outputs, writes_bytes);
  }
  if (spec.writes_keys && spec.columns.empty()) regions.output("keys_out", args.keys_out, outputs, spec.key, keys_in);
  if (spec.has(SEGSORT_BUILD_INVERSE)) regions.output("inverse", args.inverse, items, spec.result);
  if (spec.packs() || spec.is(Algorithm::kGroup)) {
    regions.optional_output("results", args.results, outputs, spec.result);
    regions.output("offsets_out", args.offsets_out, spec.packs() ? segments + 1 : segments * problem.offsets_of_groups,
                   spec.result);
  } else {
    regions.output("results", args.results, outputs, spec.result);
  }
  const i64 values_out = spec.is(Algorithm::kTopP) ? segments : spec.interpolates() ? 2 * outputs : outputs;
  regions.output("values_out", args.values_out, values_out, spec.value, values_in);
  regions.optional_output("weights", args.weights, values_out, spec.result.size == 8 ? kCount : kWord);
  regions.output("scratch", args.scratch, static_cast<i64>(scratch_needed), kByte);
  regions.mask_out("mask_out", args.mask_out, outputs, writes_bytes);
  regions.optional_output("null_counts", args.null_counts, segments, kCount);
  regions.optional_output("faults", args.faults, 1, kWord);
}

}  // namespace segsort
