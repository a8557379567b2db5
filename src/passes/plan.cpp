// The planner sorts short segments and lists the others.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "passes/passes.h"

namespace segsort {
namespace {

// A batch should be small enough to give every warp of the device one. Longer segments are only listed, and there full
// batches save atomics.
int segments_per_warp(const Route& route, i64 resident_warps) {
  const PlanPolicy& policy = route.policy.plan;
  const i64 mean_length = std::max<i64>(route.problem.items / route.problem.segments, 1);
  const i64 by_length = mean_length > policy.longest() ? kWarpSize : policy.batch_items / mean_length;
  const i64 by_count = ceil_div(route.problem.segments, resident_warps);
  return static_cast<int>(std::bit_floor(static_cast<u64>(std::min({by_length, by_count, i64{kWarpSize}}))));
}

// A bin's place in the input is a 32-bit distance from the first row of its batch.
int most_rows_in_batch(const Arguments& args) {
  const i64 stride =
      args.segments.longest + std::max({std::abs(args.rows.gaps[kKeys]), std::abs(args.rows.gaps[kValues]), i64{1}});
  return static_cast<int>(std::bit_floor(static_cast<u64>(std::max<i64>((i64{1} << 30) / stride, 1))));
}

int threads(const Traits& /*traits*/, const Policy& policy) { return policy.plan.tile.threads; }

void carve_lists(const Route& /*route*/, Arena& arena, Params& params) {
  params.plan.counters = arena.take_counters<plan::Counters>();
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const i64 warps = route.policy.plan.tile.threads / kWarpSize;
  plan::Tables& tables = params.plan;
  tables.lone_lister = route.has_lone_lister;
  tables.segments_per_warp = segments_per_warp(route, launcher.resident_blocks() * warps);
  if (!route.problem.has_offsets)
    tables.segments_per_warp = std::min(tables.segments_per_warp, most_rows_in_batch(params.args));
  const i64 sorters = ceil_div(route.problem.segments, tables.segments_per_warp * warps);
  launcher.launch_in_waves(sorters + (tables.lone_lister ? 1 : 0), route.policy.plan.waves);
}

}  // namespace

const Pass kPlanPass{
    .name = "plan", .threads = threads, .carve_lists = carve_lists, .launch = launch, .reports_faults = true};

}  // namespace segsort
