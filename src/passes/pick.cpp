// For a small k, a warp picks the best items of each segment that is neither very short nor long. For a very small one,
// it takes a bunch of short segments at a time.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

// As for the planner, batches are small enough to give every warp of the device one.
void launch_in_batches(const Route& route, int at_a_time, int& segments_per_warp, Launcher& launcher) {
  const PickPolicy& policy = route.policy.pick;
  const i64 warps = policy.threads / kWarpSize;
  const i64 segments = route.problem.segments;
  const i64 by_length = policy.batch_items * at_a_time / route.problem.mean_length();
  const i64 by_count = ceil_div(segments, launcher.resident_blocks() * warps);
  segments_per_warp =
      round_up(static_cast<int>(std::clamp<i64>(std::min(by_length, by_count), 1, kWarpSize)), at_a_time);
  launcher.launch_in_waves(ceil_div(segments, segments_per_warp * warps),
                           segments_per_warp == kWarpSize ? policy.waves_of_batches : policy.waves);
}

int bunch_threads(const Traits& traits, const Policy& policy) {
  return traits.may_select() && policy.pick.has_bunches ? policy.pick.threads : 0;
}

void launch_bunches(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  launch_in_batches(route, kWarpSize / route.policy.pick.bunch_lanes, params.bunch.segments_per_warp, launcher);
}

int threads(const Traits& traits, const Policy& policy) { return traits.may_select() ? policy.pick.threads : 0; }

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  launch_in_batches(route, 1, params.pick.segments_per_warp, launcher);
}

}  // namespace

const Pass kBunchPass{.name = "bunch",
                      .threads = bunch_threads,
                      .launch = launch_bunches,
                      .keeps_input_order = true,
                      .reports_faults = true};

const Pass kPickPass{
    .name = "pick", .threads = threads, .launch = launch, .keeps_input_order = true, .reports_faults = true};

}  // namespace segsort
