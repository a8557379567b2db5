// Takes the wanted ranks from the sorted copy.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kQuantiles ? policy.answer.threads : 0;
}

bool take(Work& work) { return work.answers(Answer::kQuantiles); }

void launch(const Work& work, Params& /*params*/, Launcher& launcher) {
  launcher.launch(work.problem.segments * work.problem.k / work.policy.answer.threads + 1);
}

}  // namespace

const Pass kQuantilesPass{.name = "quantiles", .threads = threads, .take = take, .launch = launch, .answers = true};

}  // namespace segsort
