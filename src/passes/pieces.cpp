// Pieces are segments, or parts of long ones, that are sorted on chip by a team of warps. Long pieces are whole
// segments that take a multiprocessor each.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& /*traits*/, const Policy& policy) { return policy.pieces.tile.threads; }
int long_threads(const Traits& /*traits*/, const Policy& policy) { return policy.long_pieces.threads; }

bool take(Work& work) { return work.has_pieces() && !work.has_only_long_pieces(); }

// The lists are there even if the mean length leaves them unused, so that fewer segments need no more scratch.
bool take_long(Work& work) { return work.policy.long_pieces.exist() && work.problem.longest > work.longest_piece(); }

// Only the smallest class has pieces of any length.
i64 most_in_class(const Work& work, int warps, i64 longest) {
  const i64 shortest =
      1 + (warps == 1 ? work.policy.plan.longest() : (warps - 1) * work.policy.pieces.tile.slots_per_warp());
  if (shortest > std::min(work.problem.longest, longest)) return 0;
  const i64 items = work.classes.selects ? work.problem.items_in_segments() : work.problem.items;
  const i64 most = std::min(items / shortest, work.problem.segments + work.long_items / shortest);
  return warps == 1 ? most + work.tiny_parts : most;
}

pieces::List carve_list(const Work& work, Arena& arena, i64 capacity) {
  return {arena.take<u64>(capacity * pieces::entry_words(work.traits)), static_cast<u64>(capacity)};
}

void carve_lists(const Work& work, Arena& arena, Params& params) {
  params.pieces.counters = arena.take_counters<pieces::Counters>();
  for (int warps = 1; warps <= work.policy.pieces.warps(); ++warps)
    params.pieces.lists[warps - 1] = carve_list(work, arena, most_in_class(work, warps, work.classes.pieced));
  // Room for the lists to grow into, each by its windows: see Lists::of_class.
  if (work.has_windows_as_pieces()) carve_list(work, arena, work.problem.segments);
}

void carve_long_lists(const Work& work, Arena& arena, Params& params) {
  for (int warps = work.policy.pieces.warps() + 1; warps <= work.policy.long_pieces.threads / kWarpSize; ++warps)
    params.pieces.lists[warps - 1] = carve_list(work, arena, most_in_class(work, warps, kLongestOnChip));
}

void launch(const Work& work, Params& /*params*/, Launcher& launcher) {
  const i64 for_items = ceil_div<i64>(work.problem.items, work.policy.pieces.tile.slots_per_warp());
  launcher.launch(std::max(for_items, work.has_windows() ? work.problem.segments : 0));
}

void launch_long(const Work& work, Params& /*params*/, Launcher& launcher) {
  if (work.has_long_pieces())
    launcher.launch(std::min(work.problem.segments, work.problem.items / work.longest_piece()));
}

}  // namespace

const Pass kLongPiecesPass{.name = "long_pieces",
                           .threads = long_threads,
                           .take = take_long,
                           .carve_lists = carve_long_lists,
                           .launch = launch_long};

const Pass kPiecesPass{
    .name = "pieces", .threads = threads, .take = take, .carve_lists = carve_lists, .launch = launch};

}  // namespace segsort
