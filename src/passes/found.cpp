// Moves what a top-k has found from the sorted copy to the outputs.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace found;

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kFound ? policy.answer.threads : 0;
}

i64 batches(const Route& route) { return route.problem.segments / route.policy.answer.batch_segments() + 1; }

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  if (route.problem.packs)
    params.found = {.chain = arena.take<u64>(1 + batches(route)),
                    .starts = arena.take<u64>(route.problem.segments + 1)};
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const Problem& problem = route.problem;
  const auto launch_step = [&](Step step, i64 blocks) {
    params.found.step = step;
    launcher.launch(blocks);
  };
  const int threads = route.policy.answer.threads;
  if (problem.packs) {
    launch_step(Step::kClear, batches(route) / threads + 1);
    launch_step(Step::kCount, batches(route));
  }
  params.found.fills = problem.items_to_fill > 0;
  launch_step(Step::kMove,
              std::max(problem.segments * std::max<i64>(problem.k, 1), problem.items_to_fill) / threads + 1);
}

}  // namespace

const Pass kFoundPass{
    .name = "found", .threads = threads, .carve_workspace = carve_workspace, .launch = launch, .answers = true};

}  // namespace segsort
