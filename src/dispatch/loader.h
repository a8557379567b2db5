// Loads a handle's kernels once for each context that uses them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <vector>

#include "backend/backend.h"

namespace segsort {

struct LoadedImage {
  const Image* image = nullptr;
  std::array<backend::Kernel, kKernelNames.size()> kernels{};

  [[nodiscard]] const backend::Kernel& operator[](KernelId id) const {
    return kernels.at(static_cast<std::size_t>(id));
  }
};

// The only state of a handle that changes. Any number of threads may use it.
class Loader {
 public:
  // The images, ascending by architecture, must outlive it.
  explicit Loader(std::span<const Image> images) : images_(images) {}

  const LoadedImage& load(const backend::StreamScope& scope);

 private:
  const LoadedImage* find(std::uint64_t context);
  [[nodiscard]] const Image& image_for_device() const;

  std::span<const Image> images_;

  // Loading may wait for a GPU, and dispatches in other contexts must not wait with it.
  std::mutex load_mutex_;
  std::map<const KernelImage*, std::unique_ptr<backend::Module>> modules_;

  std::shared_mutex contexts_mutex_;
  std::map<std::uint64_t, LoadedImage> by_context_;
};

}  // namespace segsort
