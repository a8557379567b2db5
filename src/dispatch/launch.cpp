#include "dispatch/launch.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "dispatch/schedule.h"
#include "dispatch/strides.h"
#include "spec/states.h"

namespace segsort {
namespace {

static_assert(kFaultOutOfRange == SEGSORT_FAULT_OUT_OF_RANGE && kFaultTooLong == SEGSORT_FAULT_TOO_LONG);
static_assert(kMostMasks == SEGSORT_MAX_MASKS);

// The architecture that the kernels were compiled for decides, since they hold the wait.
constexpr Arch kFirstArchWithDependentLaunch = 90;

ValidityArguments validity_of(const segsort_dispatch_args& args) {
  ValidityArguments validity{.num_masks = static_cast<int>(args.num_masks),
                             .mask_out = args.mask_out,
                             .null_counts = reinterpret_cast<i64*>(args.null_counts)};
  std::transform(args.masks, args.masks + args.num_masks, validity.masks, [](const segsort_mask& mask) {
    return Mask{static_cast<const u8*>(mask.bits), mask.bit_offset};
  });
  return validity;
}

RowArguments rows_of(const segsort_dispatch_args& args) {
  const Strides strides = strides_of(args);
  return {.gaps = {strides.keys - args.segment_length, strides.values - args.segment_length},
          .rows_per_item = 1 / static_cast<double>(std::max<i64>(args.segment_length, 1))};
}

Arguments arguments_of(const segsort_dispatch_args& args, const Problem& problem) {
  return {.num_items = problem.items,
          .segments = {.begins = args.begin_offsets,
                       .ends = args.end_offsets,
                       .count = problem.segments,
                       .lengths = args.lengths,
                       .longest = problem.has_offsets ? args.max_segment_length : problem.longest,
                       .faults = args.faults},
          .rows = rows_of(args),
          .keys = {const_cast<void*>(args.keys_in), nullptr, nullptr, args.keys_out},
          .values = {const_cast<void*>(args.values_in), nullptr, nullptr, args.values_out},
          .top_k = {args.k, args.k_per_segment},
          .validity = validity_of(args)};
}

// What every kernel is passed. Each takes as much of it as its states need.
struct alignas(SEGSORT_MAX_STATE_SIZE) Argument {
  Params params;
  std::array<char, StateLayout::kMostSize - sizeof(Params)> states;
};

void copy_states(const Spec& spec, const segsort_dispatch_args& args, Argument& argument) {
  const auto copy = [&](std::size_t offset, const void* state, const Operator& op) {
    if (op.has_state()) std::memcpy(&argument.states.at(offset - sizeof(Params)), state, op.state_size);
  };
  const StateLayout layout(spec);
  copy(layout.order, args.op_state, spec.order_operator());
  copy(layout.keys, args.keys_in, spec.key_reader);
  copy(layout.values, args.values_in, spec.value_reader);
  copy(layout.begins, args.begin_offsets, spec.offset_reader);
  copy(layout.ends, args.end_offsets, spec.offset_reader);
  copy(layout.lengths, args.lengths, spec.length_reader);
  copy(layout.k_per_segment, args.k_per_segment, spec.k_reader);
  if (args.fill != nullptr) std::memcpy(&argument.states.at(layout.fill - sizeof(Params)), args.fill, spec.key.size);
}

// The outputs that may be left for the fill.
i64 outputs_to_fill(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  const bool all_are_used =
      !problem.has_offsets && !problem.has_lengths && !spec.k_per_segment.exists() && problem.k <= problem.longest;
  return args.fill == nullptr || all_are_used ? 0 : problem.segments * problem.k;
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
    const bool dependent = loaded_.binary->arch >= kFirstArchWithDependentLaunch;
    backend::launch({*kernel_, static_cast<std::uint32_t>(blocks), dependent}, params_, stream_);
  }

 private:
  const LoadedBinary& loaded_;
  Params& params_;
  void* stream_;
  const backend::Kernel* kernel_ = nullptr;
  i64 fill_tasks_ = 0;
};

}  // namespace

void launch_passes(const Spec& spec, const LoadedBinary& loaded, const segsort_dispatch_args& args,
                   const Problem& problem, void* stream) {
  Argument argument;  // only as much of it as is set below is read
  argument.params = {.args = arguments_of(args, problem)};
  copy_states(spec, args, argument);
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
    if (unfilled > 0 && kPasses[i] != &kClearPass && (!spec.by_position || kPasses[i]->keeps_input_order))
      launcher.fill(std::exchange(unfilled, 0));
    kPasses[i]->launch(schedule.work(), argument.params, launcher);
  }
}

}  // namespace segsort
