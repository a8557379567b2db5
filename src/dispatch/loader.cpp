#include "dispatch/loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "spec/error.h"

namespace segsort {

const LoadedImage& Loader::load(const backend::StreamScope& scope) {
  if (const LoadedImage* found = find(scope.context_id())) return *found;
  const std::lock_guard loading(load_mutex_);
  if (const LoadedImage* found = find(scope.context_id())) return *found;

  LoadedImage loaded{.image = &image_for_device()};
  for (const KernelImage& kernel : loaded.image->kernels) {
    std::unique_ptr<backend::Module>& module = modules_[&kernel];
    if (!module) module = backend::load(kernel);
    loaded.kernels.at(static_cast<std::size_t>(kernel.id)) = module->prepare();
  }
  const std::unique_lock writing(contexts_mutex_);
  return by_context_.emplace(scope.context_id(), loaded).first->second;
}

const LoadedImage* Loader::find(std::uint64_t context) {
  const std::shared_lock reading(contexts_mutex_);
  const auto found = by_context_.find(context);
  return found == by_context_.end() ? nullptr : &found->second;
}

const Image& Loader::image_for_device() const {
  const auto newest = std::find_if(images_.rbegin(), images_.rend(),
                                   [](const Image& image) { return backend::device_runs(image.arch); });
  if (newest != images_.rend()) return *newest;
  std::vector<Arch> archs(images_.size());
  std::ranges::transform(images_, archs.begin(), &Image::arch);
  fail(SEGSORT_ERROR_INCOMPATIBLE, "the handle has kernels for sm_{}, and the device is sm_{}: add it to archs",
       fmt::join(archs, ", sm_"), backend::device_arch());
}

}  // namespace segsort
