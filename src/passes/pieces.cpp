// Pieces are segments, or parts of long ones, that are sorted on chip by a team of warps.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& /*traits*/, const Policy& policy) { return policy.pieces.tile.threads; }

bool take(Work& work) { return work.has_pieces(); }

// Only the smallest class has pieces of any length.
i64 most_in_class(const Work& work, int warps) {
  const i64 shortest =
      1 + (warps == 1 ? work.policy.plan.longest() : (warps - 1) * work.policy.pieces.tile.slots_per_warp());
  if (shortest > std::min<i64>(work.problem.longest, work.classes.pieced)) return 0;
  const i64 items = work.classes.selects ? work.problem.items_in_segments() : work.problem.items;
  const i64 most = std::min(items / shortest, work.problem.segments + work.long_items / shortest);
  return warps == 1 ? most + work.tiny_parts : most;
}

void carve_lists(const Work& work, Arena& arena, Params& params) {
  params.pieces.counters = arena.take_counters<pieces::Counters>();
  for (int warps = 1; warps <= work.policy.pieces.warps(); ++warps) {
    const i64 capacity = most_in_class(work, warps);
    params.pieces.lists[warps - 1] = {arena.take<u64>(capacity * pieces::entry_words(work.traits)),
                                      static_cast<u64>(capacity)};
  }
}

void launch(const Work& work, Params& /*params*/, Launcher& launcher) {
  launcher.launch(ceil_div<i64>(work.problem.items, work.policy.pieces.tile.slots_per_warp()));
}

}  // namespace

const Pass kPiecesPass{
    .name = "pieces", .threads = threads, .take = take, .carve_lists = carve_lists, .launch = launch};

}  // namespace segsort
