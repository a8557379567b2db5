// In a small dispatch, long segments are sorted as runs and ranked, all within the launch that sorts the pieces.
#include "passes/passes.h"

namespace segsort {
namespace {

bool take(Work& work) {
  const bool is_small = work.problem.items <= work.policy.rank_runs.most_runs * work.longest_piece();
  const bool is_filtered = work.traits.filters() && !work.problem.skips_filter;
  if (!work.traits.may_rank_runs() || is_filtered || !work.has_long_left() || !is_small) return false;
  work.longest_left = work.longest_piece();
  return true;
}

// A segment has at most twice as many runs as it has whole pieces.
void carve_lists(const Work& work, Arena& arena, Params& params) {
  const i64 tiles = 2 * work.most_long() * work.policy.pieces.tile.items_per_thread;
  params.rank_runs = {.counters = arena.take_counters<rank_runs::Counters>(),
                      .tiles = arena.take<rank_runs::RunTile>(tiles),
                      .active = true};
}

}  // namespace

const Pass kRankRunsPass{.name = "rank_runs", .take = take, .carve_lists = carve_lists};

}  // namespace segsort
