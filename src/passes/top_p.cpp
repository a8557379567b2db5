// Top-p: a cluster of blocks takes each row.
#include <algorithm>
#include <bit>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& /*traits*/, const Policy& policy) { return policy.sampling.threads; }

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  const i64 groups = route.problem.items >> route.policy.sampling.group_bits;
  params.nucleus.maxima = arena.take_bytes((groups + route.problem.segments + 1) * route.traits.full_key_size());
}

// Long rows are shared while they are too few to fill the device.
void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  const SamplingPolicy& policy = route.policy.sampling;
  const i64 rows = std::max<i64>(route.problem.segments, 1);
  const int most = route.problem.items / rows > policy.longest_unshared ? route.policy.chip.largest_cluster() : 1;
  const auto blocks = static_cast<u32>(std::clamp<i64>(policy.blocks / rows, 1, most));
  launcher.launch_clusters(route.problem.segments, static_cast<int>(std::bit_floor(blocks)), policy.waves);
}

}  // namespace

const Pass kNucleusPass{.name = "nucleus",
                        .threads = threads,
                        .carve_workspace = carve_workspace,
                        .launch = launch,
                        .reports_faults = true,
                        .serves = Serves::kTopP};

}  // namespace segsort
