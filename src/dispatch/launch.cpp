#include "dispatch/launch.h"

#include <algorithm>
#include <utility>

#include "dispatch/argument.h"
#include "dispatch/routing.h"
#include "dispatch/scratch.h"

namespace segsort {
namespace {

// The architecture that the kernels were compiled for decides, since they hold the wait.
bool launches_dependents(const LoadedBinary& loaded) { return loaded.binary->arch >= 90; }

// Enqueues a stage's kernel. Each launch is a dependent of what is ahead of it in the stream, which hides its start.
class StreamLauncher final : public Launcher {
 public:
  // The first launch also fills so many outputs, with a warp for each task if the device holds as many.
  StreamLauncher(const LoadedBinary& loaded, const Pass& pass, i64 outputs_to_fill, Params& params, void* stream)
      : loaded_(loaded),
        kernel_(loaded.kernels.at(index_of(pass))),
        params_(params),
        stream_(stream),
        fill_tasks_(ceil_div<i64>(outputs_to_fill, loaded.binary->policy.outputs_per_fill)) {}

  [[nodiscard]] i64 resident_blocks() const override { return kernel_.resident_blocks; }

  void launch_clusters(i64 useful_clusters, int cluster_size, i64 waves) override {
    params_.args.top_k.fills = fill_tasks_ > 0;
    const i64 for_fill = ceil_div<i64>(std::exchange(fill_tasks_, 0), kernel_.threads / kWarpSize);
    const i64 blocks = cluster_size * std::min(std::max(useful_clusters, for_fill), waves * resident_blocks());
    if (blocks == 0) return;
    backend::launch({kernel_, static_cast<std::uint32_t>(blocks), launches_dependents(loaded_), cluster_size}, &params_,
                    stream_);
  }

  void read(void* target, const void* source, std::size_t size) override {
    backend::read_after(stream_, target, source, size);
  }

 private:
  const LoadedBinary& loaded_;
  const backend::Kernel& kernel_;
  Params& params_;
  void* stream_;
  i64 fill_tasks_;
};

}  // namespace

void launch_passes(const Spec& spec, const LoadedBinary& loaded, const segsort_dispatch_args& args,
                   const Problem& problem, void* stream) {
  const Route route = route_for(*loaded.binary, problem);
  Argument argument;  // only as much of it as is set is read
  Params& params = argument.params = {.classes = route.classes};
  (problem.check == Check::kOnly ? copy_states_of_bounds : copy_states)(spec, args, argument);
  const Scratch scratch(*loaded.binary, route, args.scratch, params);
  for (const Stage& stage : route.stages()) {
    if (stage.pass->prepare != nullptr) stage.pass->prepare(route, params);
  }

  Arguments given = arguments_of(spec, args, problem);
  given.sense = loaded.binary->sense;
  const auto launch_phase = [&](Phase phase, int round) {
    for (const Stage& stage : route.stages()) {
      if (stage.phase != phase || stage.is_idle) continue;
      params.args = given;
      scratch.redirect(params.args, stage, round);
      StreamLauncher launcher(loaded, *stage.pass, stage.fills ? problem.items_to_fill : 0, params, stream);
      stage.pass->launch(route, stage, params, launcher);
      scratch.adopt_results(given, stage);
      if (stage.pass->reports_faults) given.segments.all_reported = true;
    }
  };
  launch_phase(Phase::kPrepare, 0);
  const auto list_ranks = [&] {
    for (i64 batch = 0; batch < problem.batches_of_ranks; ++batch) {
      params.quantiles.first_listed = static_cast<int>(batch * kMostSelected);
      copy_wanted(spec, args, params.quantiles.first_listed, argument);
      launch_phase(Phase::kListRanks, 0);
    }
  };
  const bool sort_needs_ranks = route.traits.answer == Answer::kQuantiles;  // else it hides the host's time for them
  if (sort_needs_ranks) list_ranks();
  for (int round = 0; round < route.traits.rounds; ++round) launch_phase(Phase::kSort, round);
  if (!sort_needs_ranks) list_ranks();
  launch_phase(Phase::kAnswer, route.traits.rounds - 1);
}

void launch_copy(const LoadedBinary& loaded, const copy::Argument& argument, void* stream) {
  const backend::Kernel& kernel = loaded.kernels.at(index_of(kCopyPass));
  const i64 blocks = std::min(argument.tiles, i64{argument.sweeps ? 1 : copy::kWaves} * kernel.resident_blocks);
  backend::launch({kernel, static_cast<std::uint32_t>(blocks), launches_dependents(loaded)}, &argument, stream);
}

}  // namespace segsort
