#include "jit/binary.h"

#include "passes/passes.h"

namespace segsort {
namespace {

Footprint footprint_of(const Type& type) { return {static_cast<int>(type.size), static_cast<int>(type.alignment)}; }

}  // namespace

Traits traits_of(const Spec& spec) {
  const bool keys_are_scalars = !spec.order_operator().exists() && !spec.bit_range;
  // Outside the total order, both zeros of a float share a radix key, and so do all NaNs.
  const bool encoding_is_unique = spec.key.family != Family::kFloat || spec.nan_order == SEGSORT_NAN_TOTAL_ORDER;
  return {.key = footprint_of(spec.key),
          .value = footprint_of(spec.value),
          .scalar_size = static_cast<int>(spec.scalar().size),
          .projects = spec.project.exists(),
          .keys_are_scalars = keys_are_scalars,
          .keys_are_recoverable = keys_are_scalars && encoding_is_unique,
          .nullable = spec.nullable(),
          .top_k = spec.top_k,
          .by_position = spec.by_position,
          .has_offsets = spec.offset.exists(),
          .answer = spec.answer,
          .rounds = rounds_for(spec.columns)};
}

Binary empty_binary(const Spec& spec, Arch arch) {
  const Spec ranking = ranking_of(spec);
  const Traits traits = traits_of(ranking);
  Binary binary{arch, traits, policy_for(static_cast<int>(arch), traits), ranking.writes_keys};
  for (const Pass* pass : kPasses) {
    const int threads = pass->threads != nullptr ? pass->threads(traits, binary.policy) : 0;
    if (threads > 0) binary.kernels.push_back({pass->name, threads});
  }
  return binary;
}

}  // namespace segsort
