// Finds the groups of equal keys in the sorted copy, for ranks and for unique keys.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) { return traits.finds_ties() ? policy.answer.threads : 0; }

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  launcher.launch(route.answer_tiles());
  const Problem& problem = route.problem;
  const bool may_have_many_empty =
      route.traits.gives_unique() && !problem.has_one_length() && problem.segments >= route.policy.answer.many_empty();
  const i64 left = std::max(problem.items_to_fill, may_have_many_empty ? problem.segments : 0);
  if (left == 0) return;
  params.ties = {.filled_up_to = problem.items_to_fill, .completes = true};
  launcher.launch(ceil_div<i64>(left, route.policy.answer.threads));
}

}  // namespace

const Pass kTiesPass{.name = "ties", .threads = threads, .launch = launch, .answers = true};

}  // namespace segsort
