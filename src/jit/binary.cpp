#include "jit/binary.h"

#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

Footprint footprint_of(const Type& type) { return {static_cast<int>(type.size), static_cast<int>(type.alignment)}; }

// Outside the total order, both zeros of a float share a radix key, and so do all NaNs.
bool shares_radix_keys(const Type& type, std::uint32_t nan_order) {
  return type.family == Family::kFloat && nan_order != SEGSORT_NAN_TOTAL_ORDER;
}

bool can_reach(const Spec& spec, const Binary& binary, Serves serves) {
  const bool always_selects = spec.has(SEGSORT_BUILD_SMALL_K) && binary.traits.may_select() &&
                              binary.policy.select.most_k() >= SEGSORT_MAX_SMALL_K;
  if (serves == Serves::kLongSorts && always_selects) return false;
  return serves == Serves::kAll || (serves == Serves::kTopP) == spec.is(Algorithm::kTopP);
}

}  // namespace

Traits traits_of(const Spec& spec) {
  const auto is_joined_as_it_is = [&](const KeyColumn& column) {
    return spec.joins_reversibly && (spec.stands_in || shares_radix_keys(column.type, column.nan_order));
  };
  const bool projects = spec.project.exists() || std::ranges::any_of(spec.columns, is_joined_as_it_is);
  const bool keys_are_scalars = !projects && !spec.less.exists() && !spec.bit_range;
  return {.key = footprint_of(spec.key),
          .value = footprint_of(spec.value),
          .scalar_size = static_cast<int>(spec.scalar().size),
          .projects = projects,
          .keys_are_scalars = keys_are_scalars,
          .keys_are_recoverable = keys_are_scalars && !shares_radix_keys(spec.key, spec.nan_order),
          .nullable = spec.nullable(),
          .top_k = spec.is(Algorithm::kTopK),
          .by_position = spec.by_position,
          .has_offsets = spec.offset.exists(),
          .offset_size = static_cast<int>(spec.offset.size),
          .has_lengths = spec.length.exists(),
          .answer = spec.answer(),
          .rounds = rounds_for(spec.columns),
          .top_p = !spec.is(Algorithm::kTopP) ? TopP::kNo
                   : spec.writes_keys         ? TopP::kTrims
                                              : TopP::kFinds,
          .has_positions = spec.index != SEGSORT_NO_INDEX,
          .interpolates = spec.interpolates()};
}

Binary empty_binary(const Spec& spec, Arch arch) {
  const Spec ranking = ranking_of(spec);
  const Traits traits = traits_of(ranking);
  Binary binary{arch, traits, policy_for(static_cast<int>(arch), traits), sense_of(ranking),
                ranking.writes_keys && !spec.splits_keys()};
  for (const Pass* pass : kPasses) {
    const int threads =
        can_reach(spec, binary, pass->serves) && pass->threads != nullptr ? pass->threads(traits, binary.policy) : 0;
    if (threads > 0) binary.kernels.push_back({pass->name, threads});
  }
  return binary;
}

}  // namespace segsort
