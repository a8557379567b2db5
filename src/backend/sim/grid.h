// Runs a kernel on the calling thread, as unkindly as a GPU may: its blocks and their threads in a seeded, varying
// order, on poisoned shared memory.
#pragma once

#include <cstdint>
#include <set>

#include "simt/sim_abi.h"

namespace segsort::sim {

constexpr std::uint32_t kResidentBlocks = 3;

struct Grid {
  Kernel kernel;
  const void* argument;
  std::uint32_t blocks;
  int threads;
  int cluster_size = 1;
};

// What the threads have passed to simt::trace().
using Paths = std::set<Path>;

// Fails if a barrier or a warp-wide operation is not reached by all the threads that it names.
Paths run_grid(const Grid& grid, std::uint32_t seed);

}  // namespace segsort::sim
