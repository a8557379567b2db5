// In a small dispatch, long segments are sorted as runs and ranked, all within the launch that sorts the pieces.
#include "passes/passes.h"

namespace segsort {
namespace {

// A segment has at most twice as many runs as it has whole pieces.
void carve_lists(const Route& route, Arena& arena, Params& params) {
  const i64 tiles = 2 * route.most_long() * route.policy.pieces.tile.items_per_thread;
  params.rank_runs = {.counters = arena.take_counters<rank_runs::Counters>(),
                      .tiles = arena.take<rank_runs::RunTile>(tiles),
                      .active = true};
}

}  // namespace

const Pass kRankRunsPass{.name = "rank_runs", .carve_lists = carve_lists};

}  // namespace segsort
