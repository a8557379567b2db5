// With a comparator, long segments are sorted as runs of one piece, which rounds of merging then double.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.has_comparator() ? policy.merge.tile.threads : 0;
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.merge.counters = arena.take_counters<merge::Counters>();
  params.merge.tiles =
      arena.take<merge::OutputTile>(route.problem.items / route.policy.merge.tile.slots() + route.most_long());
}

void launch(const Route& route, const Stage& stage, Params& params, Launcher& launcher) {
  int& round = params.merge.round;
  for (round = 0; route.longest_piece() << round < 2 * stage.lengths.up_to; ++round)
    launcher.launch(2 * ceil_div<i64>(route.problem.items, route.policy.merge.tile.slots()));
}

}  // namespace

const Pass kMergePass{.name = "merge", .threads = threads, .carve_lists = carve_lists, .launch = launch};

}  // namespace segsort
