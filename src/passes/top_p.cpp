// Top-p: a cluster of blocks takes each row.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& /*traits*/, const Policy& policy) { return policy.sampling.threads; }

// Long rows are shared while they are too few to fill the device.
void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  const SamplingPolicy& policy = route.policy.sampling;
  const i64 rows = std::max<i64>(route.problem.segments, 1);
  const auto rules = std::span(policy.sharing).first(route.problem.has_top_k ? 1 : std::size(policy.sharing));
  int blocks = 1;
  const auto allows_more = [&](const SamplingPolicy::Sharing& rule) {
    return 2 * blocks * rows <= rule.blocks && route.problem.items / rows / blocks > rule.items;
  };
  while (blocks < route.policy.chip.largest_cluster() && std::ranges::any_of(rules, allows_more)) blocks *= 2;
  launcher.launch_clusters(route.problem.segments, blocks, policy.waves);
}

}  // namespace

const Pass kNucleusPass{
    .name = "nucleus", .threads = threads, .launch = launch, .reports_faults = true, .serves = Serves::kTopP};

}  // namespace segsort
