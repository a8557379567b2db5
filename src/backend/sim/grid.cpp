#include "backend/sim/grid.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "backend/sim/block.h"
#include "os/threads.h"

namespace segsort::sim {

Paths run_grid(const Grid& grid, std::uint32_t seed) {
  const os::NoFork no_fork;  // the fibers' stacks come from a pool with a lock
  Random random(seed + 1);
  std::vector<std::uint32_t> waiting(grid.blocks / grid.cluster_size);
  std::iota(waiting.begin(), waiting.end(), 0);
  std::shuffle(waiting.begin(), waiting.end(), random);

  // Sometimes fewer than the device promised, as when it shares itself with other work.
  const std::size_t resident = 1 + random() % kResidentBlocks;
  Paths paths;
  std::vector<std::unique_ptr<Block>> running;
  while (!waiting.empty() || !running.empty()) {
    for (; running.size() < resident && !waiting.empty(); waiting.pop_back()) {
      const auto cluster = std::make_shared<Cluster>();
      for (int rank = 0; rank < grid.cluster_size; ++rank)
        running.push_back(
            std::make_unique<Block>(grid, waiting.back() * grid.cluster_size + rank, cluster, random, paths));
    }
    const auto block = running.begin() + static_cast<std::ptrdiff_t>(random() % running.size());
    if (!(*block)->run_a_while()) running.erase(block);
  }
  return paths;
}

}  // namespace segsort::sim
