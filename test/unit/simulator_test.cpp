// The simulator finds the faults that a GPU would hide.
#include <gtest/gtest.h>

#include <set>

#include "backend/sim/grid.h"
#include "spec/error.h"

namespace segsort::sim {
namespace {

// Returns the word that the kernel is given to write to.
u64 run(Kernel kernel, std::uint32_t seed = 0) {
  u64 result = 0;
  Params params{};
  params.arrays.keys[kOutput] = &result;
  run_grid({.kernel = kernel, .params = params, .blocks = 4, .threads = 64, .shared_bytes = 16}, seed);
  return result;
}

u64& result_of(const Params& params) { return *static_cast<u64*>(params.arrays.keys[kOutput]); }

TEST(Simulator, FailsOnABarrierThatSomeThreadsMiss) {
  const Kernel kernel = [](Thread& thread, const Params&) {
    if (thread.index != 5) thread.meet_barrier(0, 64, false);
  };
  EXPECT_THROW(run(kernel), Error);
}

TEST(Simulator, FailsOnLanesThatDiverge) {
  const Kernel kernel = [](Thread& thread, const Params&) {
    thread.meet_warp(thread.index == 5 ? WarpOperation::kBallot : WarpOperation::kShuffle, 0);
  };
  EXPECT_THROW(run(kernel), Error);
}

TEST(Simulator, PoisonsSharedMemory) {
  EXPECT_NE(
      run([](Thread& thread, const Params& params) { result_of(params) = *static_cast<u64*>(thread.shared_memory); }),
      0);
}

TEST(Simulator, AnAsynchronousCopyLandsOnlyAtItsWait) {
  const Kernel kernel = [](Thread& thread, const Params& params) {
    const u32 source = 7;
    u32 target = 7;
    thread.copy_async(&target, &source, sizeof(u32));
    const bool early = target == 7;
    thread.wait_for_copies();
    result_of(params) = early ? 0 : target;
  };
  EXPECT_EQ(run(kernel), 7);
}

TEST(Simulator, TheSeedDecidesTheOrderOfBlocksAndThreads) {
  const Kernel last_writer = [](Thread& thread, const Params& params) {
    result_of(params) = thread.block_index * 64 + thread.index;
  };
  std::set<u64> blocks;
  std::set<u64> threads;
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    EXPECT_EQ(run(last_writer, seed), run(last_writer, seed));
    blocks.insert(run(last_writer, seed) / 64);
    threads.insert(run(last_writer, seed) % 64);
  }
  EXPECT_GT(blocks.size(), 2);
  EXPECT_GT(threads.size(), 8);
}

}  // namespace
}  // namespace segsort::sim
