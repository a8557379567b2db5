// Top-p: the device weighs all rows, a block finds each one's cut and draw, and the device may then write them.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace sampling;

int streaming_threads(const Traits& /*traits*/, const Policy& policy) { return policy.sampling.streaming_threads; }
int threads(const Traits& /*traits*/, const Policy& policy) { return policy.sampling.threads; }
int trim_threads(const Traits& traits, const Policy& policy) {
  return traits.top_p == TopP::kTrims ? policy.sampling.streaming_threads : 0;
}

// A task has at least one step of a warp.
void prepare(const Route& route, Params& params) {
  const Policy& policy = route.policy;
  const i64 step = i64{kWarpSize} * policy.select.packets_in_flight() << policy.select.packet_bits;
  const i64 most = std::min<i64>(ceil_div(route.problem.longest, step), policy.sampling.threads);
  const i64 wanted = policy.sampling.tasks / std::max<i64>(route.problem.segments, 1);
  params.sampling.tasks_per_segment = static_cast<u32>(std::max<i64>(std::min(wanted, most), 1));
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  const Policy& policy = route.policy;
  const i64 segments = route.problem.segments;
  const i64 groups = (route.problem.items >> (policy.sampling.group_bits + policy.select.packet_bits)) + segments + 1;
  params.sampling.maxima = arena.take_bytes(groups * route.traits.full_key_size());
  params.sampling.summaries =
      arena.take<Summary>(std::clamp<i64>(policy.sampling.tasks, segments, segments * policy.sampling.threads));
  params.sampling.trims = arena.take_bytes(route.traits.top_p == TopP::kTrims ? segments * kTrimBytes : 0);
}

void launch_tasks(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const SamplingPolicy& policy = route.policy.sampling;
  const i64 tasks = route.problem.segments * params.sampling.tasks_per_segment;
  launcher.launch_in_waves(ceil_div<i64>(tasks, policy.streaming_threads / kWarpSize), policy.waves);
}

void launch_rows(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch_in_waves(route.problem.segments, route.policy.sampling.waves);
}

}  // namespace

const Pass kWeighPass{.name = "weigh",
                      .threads = streaming_threads,
                      .prepare = prepare,
                      .carve_lists = carve_lists,
                      .launch = launch_tasks,
                      .reports_faults = true,
                      .serves = Serves::kTopP};

const Pass kNucleusPass{.name = "nucleus", .threads = threads, .launch = launch_rows, .serves = Serves::kTopP};

const Pass kTrimPass{.name = "trim", .threads = trim_threads, .launch = launch_tasks, .serves = Serves::kTopP};

}  // namespace segsort
