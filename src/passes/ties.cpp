// Finds the groups of equal keys in the sorted copy, for ranks and for unique keys.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kRanks || traits.answer == Answer::kUnique ? policy.answer.threads : 0;
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  launcher.launch(route.answer_tiles());
  params.ties.filled_up_to = route.problem.items_to_fill;
  if (params.ties.filled_up_to > 0)
    launcher.launch(ceil_div<i64>(params.ties.filled_up_to, route.policy.answer.threads));
}

}  // namespace

const Pass kTiesPass{.name = "ties", .threads = threads, .launch = launch, .answers = true};

}  // namespace segsort
