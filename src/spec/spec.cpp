#include "spec/spec.h"

#include "spec/error.h"

namespace segsort {
namespace {

void refuse_unsupported(bool requested, std::string_view field) {
  if (requested) fail(SEGSORT_ERROR_UNSUPPORTED, "{} is not supported by this version of the library", field);
}

void require_no_op(const segsort_op& op, std::string_view field) {
  refuse_unsupported(op.name != nullptr, field);
  require(op.call == 0 && op.state_size == 0 && op.state_alignment == 0 && op.reserved == 0,
          "{0}.name is null, so the other fields of {0} must be 0", field);
}

Type parse_input(const segsort_input& input, std::string_view field) {
  const Type type = parse_type(input.type, fmt::format("{}.type", field));
  require_no_op(input.read, fmt::format("{}.read", field));
  return type;
}

void check_algorithm(const segsort_build_desc& desc) {
  constexpr std::uint32_t kKnownFlags = SEGSORT_BUILD_NO_KEYS_OUT | SEGSORT_BUILD_NO_CACHE | SEGSORT_BUILD_BIT_RANGE;
  require(desc.algorithm <= SEGSORT_TOP_K, "algorithm is {}, which is no algorithm", desc.algorithm);
  require((desc.flags & ~kKnownFlags) == 0, "flags has the unknown bits {:#x}", desc.flags & ~kKnownFlags);
  refuse_unsupported(desc.algorithm == SEGSORT_TOP_K, "algorithm SEGSORT_TOP_K");
  require(!parse_input(desc.k_per_segment, "k_per_segment").exists(), "k_per_segment applies only to SEGSORT_TOP_K");
}

void parse_order(const segsort_build_desc& desc, Spec& spec) {
  require(desc.order <= SEGSORT_DESCENDING, "order is {}, which is no direction", desc.order);
  require(desc.nan_order <= SEGSORT_NAN_TOTAL_ORDER, "nan_order is {}, which is no order of NaNs", desc.nan_order);
  require(desc.null_order <= SEGSORT_NULLS_LAST, "null_order is {}, which is no order of nulls", desc.null_order);
  refuse_unsupported(desc.null_order != SEGSORT_NOT_NULLABLE, "null_order");
  refuse_unsupported((desc.flags & SEGSORT_BUILD_BIT_RANGE) != 0, "flags SEGSORT_BUILD_BIT_RANGE");
  require(desc.begin_bit == 0 && desc.end_bit == 0, "begin_bit and end_bit apply only with SEGSORT_BUILD_BIT_RANGE");
  require_no_op(desc.less, "less");
  require_no_op(desc.project, "project");
  refuse_unsupported(desc.code != nullptr || desc.num_code != 0, "code");
  require(!parse_type(desc.projected, "projected").exists(), "projected applies only with project");
  require(spec.key.family != Family::kBytes, "keys.type is SEGSORT_BYTES, which needs less or project");

  spec.descending = desc.order == SEGSORT_DESCENDING;
  if (spec.key.family == Family::kFloat) spec.nan_order = desc.nan_order;
}

void parse_outputs(const segsort_build_desc& desc, Spec& spec) {
  require(desc.index <= SEGSORT_INDEX_IN_ARRAY, "index is {}, which is no kind of index", desc.index);
  spec.index = desc.index;
  spec.writes_keys = (desc.flags & SEGSORT_BUILD_NO_KEYS_OUT) == 0;
  require(spec.index == SEGSORT_NO_INDEX || spec.value.is_index(),
          "with index, values.type must be a 32- or 64-bit integer, not {}", spec.value.name);
  require(spec.writes_keys || spec.value.exists(),
          "flags has SEGSORT_BUILD_NO_KEYS_OUT and values.type is SEGSORT_NONE, so nothing would be written");
}

}  // namespace

Spec parse_spec(const segsort_build_desc& desc) {
  check_algorithm(desc);
  Spec spec;
  spec.key = parse_input(desc.keys, "keys");
  spec.value = parse_input(desc.values, "values");
  spec.offset = parse_input(desc.offsets, "offsets");
  require(spec.key.exists(), "keys.type.kind must not be SEGSORT_NONE");
  require(!spec.offset.exists() || spec.offset.is_index(), "offsets.type must be a 32- or 64-bit integer, not {}",
          spec.offset.name);
  parse_order(desc, spec);
  parse_outputs(desc, spec);
  return spec;
}

}  // namespace segsort
