// Moves several columns of keys, and their values, by the sorted positions.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kColumns ? policy.answer.threads : 0;
}

bool take(Work& work) { return work.answers(Answer::kColumns); }

void launch(const Work& work, Params& params, Launcher& launcher) {
  const Problem& problem = work.problem;
  const int threads = work.policy.answer.threads;
  params.gather = {.items_with_gaps = problem.items_with_gaps};
  if (problem.items_with_gaps > 0) launcher.launch(ceil_div<i64>(problem.items_with_gaps, threads));
  params.gather = {.fills = problem.items_to_fill > 0};
  launcher.launch(std::max(params.pack.tiles, problem.segments * problem.k / threads + 1));
}

}  // namespace

const Pass kGatherPass{.name = "gather", .threads = threads, .take = take, .launch = launch, .answers = true};

}  // namespace segsort
