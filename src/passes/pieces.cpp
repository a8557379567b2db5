// Pieces are segments, or parts of long ones, that are sorted on chip by a team of warps. Long pieces are whole
// segments that take a multiprocessor each.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& /*traits*/, const Policy& policy) { return policy.pieces.tile.threads; }
int long_threads(const Traits& /*traits*/, const Policy& policy) { return policy.long_pieces.threads; }

// Only the smallest class has pieces of any length.
i64 most_in_class(const Route& route, int warps, i64 longest) {
  const i64 shortest =
      1 + (warps == 1 ? route.policy.plan.longest() : (warps - 1) * route.policy.pieces.tile.slots_per_warp());
  if (shortest > std::min(route.problem.longest, longest)) return 0;
  const i64 items = route.classes.selects ? route.problem.items_in_segments() : route.problem.items;
  const i64 most = std::min(items / shortest, route.problem.segments + route.spares.items / shortest);
  return warps == 1 ? most + route.spares.tiny_parts : most;
}

pieces::List carve_list(const Route& route, Arena& arena, i64 capacity) {
  return {arena.take<u64>(capacity * pieces::entry_words(route.traits)), static_cast<u64>(capacity)};
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.pieces.counters = arena.take_counters<pieces::Counters>();
  for (int warps = 1; warps <= route.policy.pieces.warps(); ++warps)
    params.pieces.lists[warps - 1] = carve_list(route, arena, most_in_class(route, warps, route.classes.pieced));
  // Room for the lists to grow into, each by its windows: see Lists::of_class.
  if (route.has_windows_as_pieces()) carve_list(route, arena, route.problem.segments);
}

void carve_long_lists(const Route& route, Arena& arena, Params& params) {
  for (int warps = route.policy.pieces.warps() + 1; warps <= route.policy.long_pieces.threads / kWarpSize; ++warps)
    params.pieces.lists[warps - 1] = carve_list(route, arena, most_in_class(route, warps, kLongestOnChip));
}

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  const i64 for_items = ceil_div<i64>(route.problem.items, route.policy.pieces.tile.slots_per_warp());
  launcher.launch(std::max(for_items, route.has_windows() ? route.problem.segments : 0));
}

void launch_long(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(std::min(route.problem.segments, route.problem.items / route.longest_piece()));
}

}  // namespace

const Pass kLongPiecesPass{
    .name = "long_pieces", .threads = long_threads, .carve_lists = carve_long_lists, .launch = launch_long};

const Pass kPiecesPass{.name = "pieces", .threads = threads, .carve_lists = carve_lists, .launch = launch};

}  // namespace segsort
