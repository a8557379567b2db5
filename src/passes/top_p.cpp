// Top-p: a cluster of blocks takes each row.
#include <algorithm>
#include <bit>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& /*traits*/, const Policy& policy) { return policy.sampling.threads; }

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  const Policy& policy = route.policy;
  const i64 groups = route.problem.items >> (policy.sampling.group_bits + policy.select.packet_bits);
  params.nucleus.maxima = arena.take_bytes((groups + route.problem.segments + 1) * route.traits.full_key_size());
}

// Rows are shared while they are too few to fill the device, and as long as a warp gets about one step.
void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  const Policy& policy = route.policy;
  const i64 rows = std::max<i64>(route.problem.segments, 1);
  const i64 step = i64{policy.sampling.threads} * policy.select.packets_in_flight() << policy.select.packet_bits;
  const i64 blocks = std::min(policy.sampling.blocks / rows, ceil_div(route.problem.items / rows, step));
  const auto cluster_size = std::bit_floor(static_cast<u32>(std::clamp<i64>(blocks, 1, policy.chip.largest_cluster())));
  launcher.launch_clusters(route.problem.segments, static_cast<int>(cluster_size), policy.sampling.waves);
}

}  // namespace

const Pass kNucleusPass{.name = "nucleus",
                        .threads = threads,
                        .carve_workspace = carve_workspace,
                        .launch = launch,
                        .reports_faults = true,
                        .serves = Serves::kTopP};

}  // namespace segsort
