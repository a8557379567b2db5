// Sums the weights of the sorted items.
#include "passes/passes.h"

namespace segsort {
namespace {

using namespace cumulate;

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kWeightedQuantiles ? policy.answer.threads : 0;
}

// No later pass has a workspace, so the quantiles can read this one.
void carve_workspace(const Route& route, Arena& arena, Params& params) {
  params.cumulate = {.greatest = arena.take<u64>(route.problem.segments),
                     .through = arena.take<u64>(route.problem.items),
                     .before_tiles = arena.take<u64>(route.answer_tiles())};
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const auto launch_step = [&](Step step, i64 blocks) {
    params.cumulate.step = step;
    launcher.launch(blocks);
  };
  launch_step(Step::kClear, route.problem.segments / route.policy.answer.threads + 1);
  launch_step(Step::kFindGreatest, route.answer_tiles());
  launch_step(Step::kSumTiles, route.answer_tiles());
  launch_step(Step::kJoinTiles, 1);
}

}  // namespace

const Pass kCumulatePass{
    .name = "cumulate", .threads = threads, .carve_workspace = carve_workspace, .launch = launch, .answers = true};

}  // namespace segsort
