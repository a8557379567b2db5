// The simulator finds the faults that a GPU would hide.
#include <gtest/gtest.h>

#include <set>

#include "backend/sim/grid.h"
#include "spec/error.h"

namespace segsort::sim {
namespace {

using Body = decltype(Kernel::run);

// Returns the word that the kernel is given to write to.
u64 run(Body body, std::uint32_t seed = 0, int cluster_size = 1) {
  u64 result = 0;
  run_grid({.kernel = {body, 16}, .argument = &result, .blocks = 4, .threads = 64, .cluster_size = cluster_size}, seed);
  return result;
}

u64& result_of(const void* argument) { return *static_cast<u64*>(const_cast<void*>(argument)); }

TEST(Simulator, FailsOnABarrierThatSomeThreadsMiss) {
  const Body kernel = [](Thread& thread, const void*) {
    if (thread.index != 5) thread.meet_barrier(0, 64, false);
  };
  EXPECT_THROW(run(kernel), Error);
}

TEST(Simulator, FailsOnABarrierThatABlockOfTheClusterMisses) {
  const Body kernel = [](Thread& thread, const void*) {
    if (thread.block_index != 1) thread.meet_cluster();
  };
  EXPECT_THROW(run(kernel, 0, 2), Error);
}

TEST(Simulator, FailsOnTheSharedMemoryOfABlockThatHasEnded) {
  const Body kernel = [](Thread& thread, const void*) {
    for (int i = 0; i < (thread.block_index == 0 ? 9 : 0); ++i) {
      thread.pause();
      thread.shared_memory_of(1);
    }
  };
  EXPECT_THROW(run(kernel, 0, 2), Error);
}

TEST(Simulator, FailsOnLanesThatDiverge) {
  const Body kernel = [](Thread& thread, const void*) {
    thread.meet_warp(thread.index == 5 ? WarpOperation::kBallot : WarpOperation::kShuffle, 0);
  };
  EXPECT_THROW(run(kernel), Error);
}

TEST(Simulator, PoisonsSharedMemory) {
  EXPECT_NE(
      run([](Thread& thread, const void* argument) { result_of(argument) = *static_cast<u64*>(thread.shared_memory); }),
      0);
}

TEST(Simulator, AnAsynchronousCopyLandsOnlyAtItsWait) {
  const Body kernel = [](Thread& thread, const void* argument) {
    const u32 source = 7;
    u32 target = 7;
    thread.copy_async(&target, &source, sizeof(u32));
    const bool early = target == 7;
    thread.wait_for_copies();
    result_of(argument) = early ? 0 : target;
  };
  EXPECT_EQ(run(kernel), 7);
}

TEST(Simulator, TheSeedDecidesTheOrderOfBlocksAndThreads) {
  const Body last_writer = [](Thread& thread, const void* argument) {
    result_of(argument) = thread.block_index * 64 + thread.index;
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
