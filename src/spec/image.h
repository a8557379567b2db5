// The kernels compiled for one architecture, with all that is needed to launch them.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "spec/arch.h"

namespace segsort {

// In the order of launch. Each is jit_templates/kernels/<name>.cuh, and its symbol is segsort_<name>.
enum class KernelId { kClear, kPlan, kFilter, kPartition, kSortPieces, kMerge };
constexpr std::array<std::string_view, 6> kKernelNames{"clear", "plan", "filter", "partition", "sort_pieces", "merge"};

constexpr std::string_view name_of(KernelId id) { return kKernelNames.at(static_cast<std::size_t>(id)); }

struct KernelImage {
  KernelId id;
  int threads;
  int shared_bytes;
  std::string binary;

  [[nodiscard]] std::string symbol() const { return "segsort_" + std::string(name_of(id)); }
};

struct Image {
  Arch arch;
  int piece_warps;  // of the largest class of pieces
  std::vector<KernelImage> kernels;
};

}  // namespace segsort
