// Loads a handle's kernels once for each context that uses them.
#pragma once

#include <atomic>
#include <forward_list>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "jit/binary.h"
#include "passes/passes.h"

namespace segsort {

// Of the ascending architectures, the newest that the current device runs. Fails if there is none.
std::size_t index_for_device(std::span<const Arch> archs);

struct LoadedBinary {
  const Binary* binary = nullptr;
  std::array<backend::Kernel, kPasses.size()> kernels{};  // by pass
};

// The only state of a handle that changes. Any number of threads may use it.
class Loader {
 public:
  // The binaries, ascending by architecture, must outlive it.
  Loader(std::span<const Binary> binaries, std::optional<Cache> cache)
      : binaries_(binaries), cache_(std::move(cache)) {}

  const LoadedBinary& load(const backend::StreamScope& scope);

 private:
  struct Entry {
    std::uint64_t context;
    LoadedBinary loaded;
    const Entry* earlier;
  };

  [[nodiscard]] const LoadedBinary* find(std::uint64_t context) const;

  std::span<const Binary> binaries_;
  const std::optional<Cache> cache_;

  // Loading may wait for a GPU, and dispatches in other contexts must not wait with it. So they follow the entries
  // from the latest with no lock.
  std::atomic<const Entry*> latest_ = nullptr;
  std::mutex loading_;
  std::forward_list<Entry> entries_;
  std::map<const backend::KernelBinary*, std::unique_ptr<backend::Module>> modules_;
};

}  // namespace segsort
