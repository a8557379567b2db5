#include "spec/spec.h"

#include <algorithm>

#include "spec/error.h"

namespace segsort {
namespace {

void parse_input(const segsort_input& input, std::string_view field, Type& type, Operator& reader) {
  type = parse_type(input.type, fmt::format("{}.type", field));
  reader = parse_operator(input.read, fmt::format("{}.read", field), {type});
}

void parse_algorithm(const segsort_build_desc& desc, Spec& spec) {
  constexpr std::uint32_t kKnownFlags =
      SEGSORT_BUILD_NO_KEYS_OUT | SEGSORT_BUILD_NO_CACHE | SEGSORT_BUILD_BIT_RANGE | SEGSORT_BUILD_BY_POSITION;
  require(desc.algorithm <= SEGSORT_TOP_K, "algorithm is {}, which is no algorithm", desc.algorithm);
  require((desc.flags & ~kKnownFlags) == 0, "flags has the unknown bits {:#x}", desc.flags & ~kKnownFlags);
  spec.top_k = desc.algorithm == SEGSORT_TOP_K;
  spec.by_position = (desc.flags & SEGSORT_BUILD_BY_POSITION) != 0;
  require(!spec.by_position || spec.top_k, "flags has SEGSORT_BUILD_BY_POSITION, which applies only to SEGSORT_TOP_K");
  parse_input(desc.k_per_segment, "k_per_segment", spec.k_per_segment, spec.k_reader);
  require(!spec.k_per_segment.exists() || spec.top_k, "k_per_segment applies only to SEGSORT_TOP_K");
  require(!spec.k_per_segment.exists() || spec.k_per_segment.is_index(),
          "k_per_segment.type must be a 32- or 64-bit integer, not {}", spec.k_per_segment.name);
}

void parse_segments(const segsort_build_desc& desc, Spec& spec) {
  parse_input(desc.offsets, "offsets", spec.offset, spec.offset_reader);
  parse_input(desc.lengths, "lengths", spec.length, spec.length_reader);
  require(!spec.offset.exists() || spec.offset.is_index(), "offsets.type must be a 32- or 64-bit integer, not {}",
          spec.offset.name);
  require(!spec.length.exists() || spec.length.is_index(), "lengths.type must be a 32- or 64-bit integer, not {}",
          spec.length.name);
  require(!spec.offset.exists() || !spec.length.exists(), "offsets and lengths must not both be set");
}

void parse_order(const segsort_build_desc& desc, Spec& spec) {
  require(desc.order <= SEGSORT_DESCENDING, "order is {}, which is no direction", desc.order);
  require(desc.nan_order <= SEGSORT_NAN_TOTAL_ORDER, "nan_order is {}, which is no order of NaNs", desc.nan_order);
  require(desc.null_order <= SEGSORT_NULLS_LAST, "null_order is {}, which is no order of nulls", desc.null_order);
  spec.null_order = desc.null_order;

  spec.projected = parse_type(desc.projected, "projected");
  require(spec.projected.exists() == (desc.project.name != nullptr), "project and projected must be set together");
  require(spec.projected.family != Family::kBytes, "projected must be a built-in type, not SEGSORT_BYTES");
  spec.less = parse_operator(desc.less, "less", {spec.key});
  spec.project = parse_operator(desc.project, "project", {spec.key, spec.projected});
  require(!spec.less.exists() || !spec.project.exists(), "less and project must not both be set");
  require(spec.scalar().family != Family::kBytes, "keys.type is SEGSORT_BYTES, which needs less or project");
  require(!spec.less.exists() || desc.nan_order == 0, "nan_order does not apply with less");

  spec.descending = desc.order == SEGSORT_DESCENDING;
  if (spec.scalar().family == Family::kFloat) spec.nan_order = desc.nan_order;
}

void parse_bit_range(const segsort_build_desc& desc, Spec& spec) {
  if ((desc.flags & SEGSORT_BUILD_BIT_RANGE) == 0) {
    require(desc.begin_bit == 0 && desc.end_bit == 0, "begin_bit and end_bit apply only with SEGSORT_BUILD_BIT_RANGE");
    return;
  }
  const Type& type = spec.whole_scalar();
  require(!spec.less.exists(), "flags has SEGSORT_BUILD_BIT_RANGE, which does not apply with less");
  require(type.is_integer(), "flags has SEGSORT_BUILD_BIT_RANGE, which applies to integers and not to {}", type.name);
  require(desc.end_bit <= 8 * type.size, "end_bit is {}, and {} has {} bits", desc.end_bit, type.name, 8 * type.size);
  require(desc.begin_bit <= desc.end_bit, "begin_bit, {}, is above end_bit, {}", desc.begin_bit, desc.end_bit);
  if (desc.end_bit - desc.begin_bit < 8 * type.size) spec.bit_range = Bits{desc.begin_bit, desc.end_bit};
}

void parse_operators_code(const segsort_build_desc& desc, Spec& spec) {
  spec.code = parse_code(desc.code, desc.num_code);
  require(spec.code.empty() || spec.has_operators(), "code is set, but no operator is named");
}

void parse_outputs(const segsort_build_desc& desc, Spec& spec) {
  require(desc.index <= SEGSORT_INDEX_IN_ARRAY, "index is {}, which is no kind of index", desc.index);
  spec.index = desc.index;
  spec.writes_keys = (desc.flags & SEGSORT_BUILD_NO_KEYS_OUT) == 0;
  require(spec.index == SEGSORT_NO_INDEX || spec.value.is_index(),
          "with index, values.type must be a 32- or 64-bit integer, not {}", spec.value.name);
  require(spec.index == SEGSORT_NO_INDEX || !spec.value_reader.exists(), "values.read does not apply with index");
  require(spec.writes_keys || spec.value.exists(),
          "flags has SEGSORT_BUILD_NO_KEYS_OUT and values.type is SEGSORT_NONE, so nothing would be written");
}

}  // namespace

Spec parse_spec(const segsort_build_desc& desc) {
  Spec spec;
  parse_algorithm(desc, spec);
  parse_input(desc.keys, "keys", spec.key, spec.key_reader);
  parse_input(desc.values, "values", spec.value, spec.value_reader);
  require(spec.key.exists(), "keys.type.kind must not be SEGSORT_NONE");
  parse_segments(desc, spec);
  parse_order(desc, spec);
  parse_bit_range(desc, spec);
  parse_outputs(desc, spec);
  parse_operators_code(desc, spec);
  return spec;
}

Spec ranking_of(Spec spec) {
  if (!spec.by_position) return spec;
  spec.value = parse_type({SEGSORT_I64}, "");
  spec.value_reader = {};
  spec.index = SEGSORT_INDEX_IN_ARRAY;
  spec.writes_keys = false;
  return spec;
}

segsort_build_desc desc_without_code(const Spec& spec) {
  std::uint32_t flags = 0;
  if (!spec.writes_keys) flags |= SEGSORT_BUILD_NO_KEYS_OUT;
  if (spec.bit_range) flags |= SEGSORT_BUILD_BIT_RANGE;
  if (spec.by_position) flags |= SEGSORT_BUILD_BY_POSITION;
  const Bits bits = spec.bit_range.value_or(Bits{});
  return {.struct_size = sizeof(segsort_build_desc),
          .algorithm = spec.top_k ? SEGSORT_TOP_K : SEGSORT_SORT,
          .flags = flags,
          .keys = {spec.key.to_c(), spec.key_reader.to_c()},
          .values = {spec.value.to_c(), spec.value_reader.to_c()},
          .offsets = {spec.offset.to_c(), spec.offset_reader.to_c()},
          .index = spec.index,
          .order = spec.descending ? SEGSORT_DESCENDING : SEGSORT_ASCENDING,
          .nan_order = spec.nan_order,
          .null_order = spec.null_order,
          .begin_bit = bits.begin,
          .end_bit = bits.end,
          .less = spec.less.to_c(),
          .project = spec.project.to_c(),
          .projected = spec.projected.to_c(),
          .k_per_segment = {spec.k_per_segment.to_c(), spec.k_reader.to_c()},
          .lengths = {spec.length.to_c(), spec.length_reader.to_c()}};
}

}  // namespace segsort
