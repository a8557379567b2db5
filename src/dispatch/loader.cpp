#include "dispatch/loader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "os/threads.h"
#include "spec/error.h"

namespace segsort {

std::size_t index_for_device(std::span<const Arch> archs) {
  const auto newest = std::find_if(archs.rbegin(), archs.rend(), backend::device_runs);
  if (newest != archs.rend()) return archs.rend() - newest - 1;
  fail(SEGSORT_ERROR_INCOMPATIBLE, "the handle has kernels for sm_{}, and the device is sm_{}: add it to archs",
       fmt::join(archs, ", sm_"), backend::device_arch());
}

const LoadedBinary& Loader::load(const backend::StreamScope& scope) {
  if (const LoadedBinary* found = find(scope.context_id())) return *found;
  const os::NoFork no_fork;
  const std::lock_guard lock(loading_);
  if (const LoadedBinary* found = find(scope.context_id())) return *found;

  std::vector<Arch> archs(binaries_.size());
  std::ranges::transform(binaries_, archs.begin(), &Binary::arch);
  LoadedBinary loaded{.binary = &binaries_[index_for_device(archs)]};
  for (const backend::KernelBinary& kernel : loaded.binary->kernels) {
    std::unique_ptr<backend::Module>& module = modules_[&kernel];
    if (!module) module = backend::load(kernel, cache_);
    loaded.kernels.at(index_of_pass(kernel.pass)) = module->prepare();
  }
  entries_.push_front({scope.context_id(), loaded, latest_});
  latest_ = &entries_.front();
  return entries_.front().loaded;
}

const LoadedBinary* Loader::find(std::uint64_t context) const {
  const Entry* entry = latest_;
  while (entry != nullptr && entry->context != context) entry = entry->earlier;
  return entry != nullptr ? &entry->loaded : nullptr;
}

}  // namespace segsort
