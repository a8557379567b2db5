// Moves several columns of keys, and their values, by the sorted positions.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kColumns ? policy.answer.threads : 0;
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const Problem& problem = route.problem;
  const int threads = route.policy.answer.threads;
  params.gather = {.items_with_gaps = problem.items_with_gaps};
  if (problem.items_with_gaps > 0) launcher.launch(ceil_div<i64>(problem.items_with_gaps, threads));
  params.gather = {.fills = problem.items_to_fill > 0};
  launcher.launch(
      std::max(route.has(kPackPass) ? route.answer_tiles() : 0, problem.segments * problem.k / threads + 1));
}

}  // namespace

const Pass kGatherPass{.name = "gather", .threads = threads, .launch = launch, .answers = true};

}  // namespace segsort
