#include "dispatch/launch.h"

#include <algorithm>
#include <utility>

#include "dispatch/argument.h"
#include "dispatch/outputs.h"
#include "dispatch/schedule.h"

namespace segsort {
namespace {

// The architecture that the kernels were compiled for decides, since they hold the wait.
bool launches_dependents(const LoadedBinary& loaded) { return loaded.binary->arch >= 90; }

// Of a top-k that writes to the caller's arrays: the outputs that may be left for the fill.
i64 outputs_to_fill(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  return spec.answer != Answer::kNone || all_outputs_get_items(spec, args, problem) ? 0 : problem.items_to_fill;
}

// Enqueues a dispatch's kernels. Each is a dependent of what is ahead of it in the stream, which hides its start.
class StreamLauncher final : public Launcher {
 public:
  StreamLauncher(const LoadedBinary& loaded, Params& params, void* stream)
      : loaded_(loaded), params_(params), stream_(stream) {}

  void turn_to(std::size_t pass) { kernel_ = &loaded_.kernels.at(pass); }

  // Has the next launch also fill, with a warp for each task if the device holds as many.
  void fill(i64 outputs) { fill_tasks_ = ceil_div<i64>(outputs, loaded_.binary->policy.outputs_per_fill); }

  [[nodiscard]] i64 resident_blocks() const override { return kernel_->resident_blocks; }

  void launch_in_waves(i64 useful_blocks, i64 waves) override {
    params_.args.top_k.fills = fill_tasks_ > 0;
    const i64 for_fill = ceil_div<i64>(std::exchange(fill_tasks_, 0), kernel_->threads / kWarpSize);
    const i64 blocks = std::min(std::max(useful_blocks, for_fill), waves * resident_blocks());
    if (blocks == 0) return;
    backend::launch({*kernel_, static_cast<std::uint32_t>(blocks), launches_dependents(loaded_)}, &params_, stream_);
  }

  void read(void* target, const void* source, std::size_t size) override {
    backend::read_after(stream_, target, source, size);
  }

 private:
  const LoadedBinary& loaded_;
  Params& params_;
  void* stream_;
  const backend::Kernel* kernel_ = nullptr;
  i64 fill_tasks_ = 0;
};

void launch_round(const Spec& spec, const LoadedBinary& loaded, const segsort_dispatch_args& args,
                  const Problem& problem, Argument& argument, void* stream) {
  argument.params = {.args = arguments_of(spec, args, problem)};
  const Schedule schedule(*loaded.binary, problem);
  argument.params.classes = schedule.work().classes;
  schedule.carve(args.scratch, argument.params);
  for (std::size_t i = 0; i < kPasses.size(); ++i) {
    if (schedule.runs(i) && kPasses[i]->prepare != nullptr) kPasses[i]->prepare(schedule.work(), argument.params);
  }

  // Any kernel can fill, if it sees the caller's outputs.
  StreamLauncher launcher(loaded, argument.params, stream);
  i64 unfilled = outputs_to_fill(spec, args, problem);
  for (std::size_t i = 0; i < kPasses.size(); ++i) {
    if (!schedule.runs(i) || kPasses[i]->launch == nullptr) continue;
    launcher.turn_to(i);
    if (unfilled > 0 && !kPasses[i]->only_prepares && (!spec.by_position || kPasses[i]->keeps_input_order))
      launcher.fill(std::exchange(unfilled, 0));
    kPasses[i]->launch(schedule.work(), argument.params, launcher);
  }
}

}  // namespace

void launch_passes(const Spec& spec, const LoadedBinary& loaded, const segsort_dispatch_args& args, Problem problem,
                   void* stream) {
  Argument argument;  // only as much of it as is set is read
  if (problem.check == Check::kOnly) {
    copy_states_of_bounds(spec, args, argument);
    problem.rounds_left = loaded.binary->traits.rounds - 1;
    return launch_round(spec, loaded, args, problem, argument, stream);
  }
  copy_states(spec, args, argument);
  problem.items_to_fill = fills_unused(args) ? outputs_of(spec, args) : 0;
  for (problem.rounds_left = loaded.binary->traits.rounds; problem.rounds_left-- > 0;)
    launch_round(spec, loaded, args, problem, argument, stream);
}

void launch_copy(const LoadedBinary& loaded, const copy::Argument& argument, void* stream) {
  const backend::Kernel& kernel = loaded.kernels.at(index_of_pass(kCopyPass.name));
  const i64 blocks = std::min(argument.tiles, i64{copy::kWaves} * kernel.resident_blocks);
  backend::launch({kernel, static_cast<std::uint32_t>(blocks), launches_dependents(loaded)}, &argument, stream);
}

}  // namespace segsort
