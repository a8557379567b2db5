#include "dispatch/launch.h"

#include <algorithm>
#include <cstring>

#include "dispatch/schedule.h"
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

Arguments arguments_of(const segsort_dispatch_args& args, const Problem& problem) {
  return {.num_items = problem.items,
          .segments = {.begins = args.begin_offsets,
                       .ends = args.end_offsets,
                       .count = problem.segments,
                       .longest = problem.has_offsets ? args.max_segment_length : problem.longest,
                       .faults = args.faults},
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
  copy(layout.k_per_segment, args.k_per_segment, spec.k_reader);
}

// Enqueues a dispatch's kernels, each after the first as a dependent of the one before.
class StreamLauncher final : public Launcher {
 public:
  StreamLauncher(const LoadedBinary& loaded, const Params& params, void* stream)
      : loaded_(loaded), params_(params), stream_(stream) {}

  void turn_to(std::size_t pass) { kernel_ = &loaded_.kernels.at(pass); }

  [[nodiscard]] i64 resident_blocks() const override { return kernel_->resident_blocks; }

  void launch_in_waves(i64 useful_blocks, i64 waves) override {
    const auto blocks = static_cast<std::uint32_t>(std::min(useful_blocks, waves * resident_blocks()));
    backend::launch({*kernel_, blocks, dependent_}, params_, stream_);
    dependent_ = loaded_.binary->arch >= kFirstArchWithDependentLaunch;
  }

 private:
  const LoadedBinary& loaded_;
  const Params& params_;
  void* stream_;
  const backend::Kernel* kernel_ = nullptr;
  bool dependent_ = false;
};

}  // namespace

void launch_passes(const Spec& spec, const LoadedBinary& loaded, const segsort_dispatch_args& args,
                   const Problem& problem, void* stream) {
  Argument argument;  // only as much of it as is set below is read
  argument.params = {.args = arguments_of(args, problem)};
  copy_states(spec, args, argument);
  const Schedule schedule(spec, *loaded.binary, problem);
  schedule.carve(args.scratch, argument.params);

  StreamLauncher launcher(loaded, argument.params, stream);
  for (std::size_t i = 0; i < kPasses.size(); ++i) {
    if (!schedule.runs(i) || kPasses[i]->launch == nullptr) continue;
    launcher.turn_to(i);
    kPasses[i]->launch(schedule.work(), argument.params, launcher);
  }
}

}  // namespace segsort
