// With a comparator, long segments are sorted as runs of one piece, which rounds of merging then double.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.has_comparator() ? policy.merge.tile.threads : 0;
}

bool take(Work& work) {
  if (!work.has_long_left()) return false;
  work.needs_second_spare = true;
  work.tiny_parts += work.most_long();  // a segment's last run
  return true;
}

void carve_lists(const Work& work, Arena& arena, Params& params) {
  params.merge.counters = arena.take_counters<merge::Counters>();
  params.merge.tiles =
      arena.take<merge::OutputTile>(work.problem.items / work.policy.merge.tile.slots() + work.most_long());
}

void launch(const Work& work, Params& params, Launcher& launcher) {
  for (int& round = params.merge.round; work.longest_piece() << round < 2 * work.longest_left; ++round)
    launcher.launch(2 * ceil_div<i64>(work.problem.items, work.policy.merge.tile.slots()));
}

}  // namespace

const Pass kMergePass{.name = "merge", .threads = threads, .take = take, .carve_lists = carve_lists, .launch = launch};

}  // namespace segsort
