// Takes the wanted ranks from the sorted copy.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kQuantiles ? policy.answer.threads : 0;
}

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(route.problem.segments * route.problem.k / route.policy.answer.threads + 1);
}

}  // namespace

const Pass kQuantilesPass{.name = "quantiles", .threads = threads, .launch = launch, .answers = true};

}  // namespace segsort
