#include "api/handle.h"

#include <algorithm>

#include "dispatch/in_order.h"
#include "dispatch/launch.h"
#include "dispatch/routing.h"
#include "dispatch/scratch.h"
#include "host/copy.h"
#include "host/dispatch.h"
#include "passes/copy.h"
#include "passes/fault.h"
#include "spec/error.h"

using namespace segsort;

segsort_handle::segsort_handle(Build build, std::optional<Cache> cache)
    : build_(std::move(build)),
      description_(describe(spec_, spec_.for_host ? "host" : backend::name(), build_.recipe.archs)),
      loader_(build_.binaries, std::move(cache)) {
  for (const Code& code : spec_.code) code_.push_back({code.bytes.data(), code.bytes.size(), code.kind});
}

segsort_build_desc segsort_handle::desc() const {
  segsort_build_desc desc = desc_without_lists(spec_);
  desc.columns = columns_.empty() ? nullptr : columns_.data();
  desc.num_columns = columns_.size();
  desc.code = code_.empty() ? nullptr : code_.data();
  desc.num_code = code_.size();
  desc.archs = spec_.for_host ? nullptr : build_.recipe.archs.data();
  desc.num_archs = build_.recipe.archs.size();
  return desc;
}

void segsort_handle::require_kernels() const {
  require(spec_.for_host || !build_.binaries.empty(),
          "handle is from segsort_validate_blob, and has no kernels: use segsort_deserialize");
}

std::string segsort_handle::blob() const {
  require_kernels();
  return serialize(build_);
}

void segsort_handle::load(void* stream) const {
  require_kernels();
  if (!spec_.for_host) loader_.load(backend::StreamScope(stream));
}

std::size_t segsort_handle::scratch_size(const segsort_dispatch_args& args) const {
  const Problem problem = check_counts(spec_, args);
  if (args.order.kind == SEGSORT_NONE) return scratch_size(args, problem);
  const InOrder in_order(spec_, args, problem, nullptr);
  const std::size_t plain = scratch_size(in_order.plain, check_counts(spec_, in_order.plain));
  return in_order.size() + std::max(plain, in_order.placing ? scratch_size(*in_order.placing) : 0);
}

std::size_t segsort_handle::scratch_size(const segsort_dispatch_args& args, const Problem& problem) const {
  const std::size_t needed = scratch_size(problem);
  if ((args.flags & SEGSORT_SPEND_SCRATCH) == 0) return needed;
  const Problem quick = quickest(problem);
  return quick.skips_filter ? std::max(needed, scratch_size(quick)) : needed;
}

Problem segsort_handle::quickest(Problem problem) const {
  problem.skips_filter =
      std::ranges::all_of(build_.binaries, [&](const Binary& binary) { return should_skip_filter(binary, problem); });
  return problem;
}

std::size_t segsort_handle::scratch_size(const Problem& problem) const {
  require_kernels();
  std::size_t size = 0;
  for (const Binary& binary : build_.binaries) size = std::max(size, segsort::scratch_size(binary, problem));
  return size;
}

void segsort_handle::dispatch(const segsort_dispatch_args& args, void* stream) const {
  const Problem problem = check_counts(spec_, args);
  if (args.order.kind != SEGSORT_NONE && problem.check != Check::kOnly) return dispatch_in_order(args, problem, stream);
  dispatch_plain(args, problem, stream);
}

void segsort_handle::dispatch_plain(const segsort_dispatch_args& args, Problem problem, void* stream) const {
  problem.is_in_place = (args.keys_in != nullptr && args.keys_in == args.keys_out) ||
                        (args.values_in != nullptr && args.values_in == args.values_out);
  std::size_t scratch = scratch_size(problem);
  if (const Problem quick = quickest(problem); quick.skips_filter) {
    const std::size_t wanted = scratch_size(quick);
    if (wanted <= ((args.flags & SEGSORT_SPEND_SCRATCH) != 0 ? args.scratch_size : scratch)) {
      problem = quick;
      scratch = wanted;
    }
  }
  const bool has_work = check_arrays(spec_, args, problem, scratch);
  if (args.first_fault != nullptr) *args.first_fault = kNoFault;
  if (!has_work) return;
  try {
    if (spec_.for_host) return host::dispatch(spec_, args, problem);
    const backend::StreamScope scope(stream);
    if (problem.check != Check::kNone && backend::is_capturing(stream)) {
      require(problem.check != Check::kOnly, "SEGSORT_CHECK_ONLY waits, and the stream is being captured");
      problem.check = Check::kNone;
    }
    launch_passes(spec_, loader_.load(scope), args, problem, stream);
  } catch (const FaultySegments& error) {
    if (args.first_fault != nullptr) *args.first_fault = error.first();
    throw;
  }
}

void segsort_handle::dispatch_in_order(const segsort_dispatch_args& args, Problem problem, void* stream) const {
  check_arrays(spec_, args, problem, scratch_size(args));
  require(args.scratch != nullptr, "scratch is null");
  const InOrder in_order(spec_, args, problem, args.scratch);
  copy(in_order.before, stream);
  dispatch_plain(in_order.plain, check_counts(spec_, in_order.plain), stream);
  copy(in_order.after, stream);
  if (!in_order.places || !in_order.placing) return;
  segsort_dispatch_args with_scratch = args;
  with_scratch.scratch = in_order.plain.scratch;
  const backend::StreamScope scope(stream);
  launch_passes(spec_, loader_.load(scope), with_scratch, *in_order.placing, stream);
}

void segsort_handle::copy(std::span<const segsort_copy_args> copies, void* stream) const {
  require_kernels();
  const std::vector<copy::Argument> launches = launches_for(copies);
  if (spec_.for_host) return host::copy(launches);
  if (launches.empty()) return;
  const backend::StreamScope scope(stream);
  for (const copy::Argument& argument : launches) launch_copy(loader_.load(scope), argument, stream);
}
