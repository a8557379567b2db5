// One block of a simulated grid: its threads, its barriers and its shared memory.
#pragma once

#include <array>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "backend/sim/grid.h"

namespace segsort::sim {

using Random = std::minstd_rand;

// Blocks that run at the same time.
struct Cluster {
  std::vector<void*> shared_memories;  // null for a block that has ended
  std::size_t arrivals = 0;            // of blocks, at all of its barriers so far
};

class Block {
 public:
  Block(const Grid& grid, std::uint32_t index, std::shared_ptr<Cluster> cluster, Random& random, Paths& paths);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // Returns false once all threads have ended.
  bool run_a_while();

 private:
  class FiberThread;

  // Exactly as large as was asked for, so that a memory checker sees any access past it.
  struct alignas(16) Line {
    std::array<unsigned char, 16> bytes;
  };
  using SharedMemory = std::vector<Line>;
  static SharedMemory poisoned(int bytes);

  // Threads that wait for each other.
  struct Meeting {
    std::vector<FiberThread*> arrived;
    int purpose = 0;  // a warp's operation or a barrier's number of threads, on which all must agree
  };

  struct Warp {
    Meeting meeting;
    std::array<std::array<u32, kWarpSize>, 2> values{};  // a lane may be one operation ahead of another
    int turn = 0;
  };

  struct Barrier {
    Meeting meeting;
    std::array<int, 2> votes{};
    int turn = 0;
  };

  // Returns whether the thread was the last of `expected` to arrive. All are then ready to run.
  bool arrive(Meeting& meeting, FiberThread& thread, int purpose, int expected);

  std::uint32_t index_;
  std::shared_ptr<Cluster> cluster_;
  Random& random_;
  Paths& paths_;
  SharedMemory shared_memory_;
  std::vector<Warp> warps_;
  std::array<Barrier, 16> barriers_;
  std::vector<FiberThread*> ready_;
  int unfinished_;
  bool paused_ = false;
  std::string fault_;      // of the kernel
  std::string assertion_;  // that the kernel has made of its input
  std::vector<std::unique_ptr<FiberThread>> threads_;
};

}  // namespace segsort::sim
