// For a small k, a warp picks the best items of each segment that is neither very short nor long.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) { return traits.may_select() ? policy.pick.threads : 0; }

bool take(Work& work) { return work.has_picks(); }

// As for the planner, batches are small enough to give every warp of the device one.
void launch(const Work& work, Params& params, Launcher& launcher) {
  const PickPolicy& policy = work.policy.pick;
  const i64 warps = policy.threads / kWarpSize;
  const i64 segments = work.problem.segments;
  const i64 by_length = policy.batch_items / std::max<i64>(work.problem.items_in_segments() / segments, 1);
  const i64 by_count = ceil_div(segments, launcher.resident_blocks() * warps);
  const i64 batch = std::clamp<i64>(std::min(by_length, by_count), 1, kWarpSize);
  params.pick.segments_per_warp = static_cast<int>(batch);
  launcher.launch_in_waves(ceil_div(segments, batch * warps), policy.waves);
}

}  // namespace

const Pass kPickPass{.name = "pick", .threads = threads, .take = take, .launch = launch, .keeps_input_order = true};

}  // namespace segsort
