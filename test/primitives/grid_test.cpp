// jit_templates/grid/. The simulator runs at most three blocks at once, and with some seeds only one.
#include <utility>

#include "grid/chain.cuh"
#include "grid/chunks.cuh"
#include "grid/count_tree.cuh"
#include "grid/phases.cuh"
#include "grid/rendezvous.cuh"
#include "primitives/launch.h"

namespace segsort {
namespace {

constexpr int kThreads = 2 * kWarpSize;

struct Array {
  i64 items;
  Chunks chunks;

  i64 length() const { return items; }
};

TEST(Chunks, AreAsShortAsTheirNumberAllows) {
  EXPECT_EQ(chunk_bits_for(1000, 16, 8), 8);
  EXPECT_EQ(chunk_bits_for(16 << 10, 16, 8), 10);
  EXPECT_EQ(chunk_bits_for((16 << 10) + 1, 16, 8), 11);
}

TEST(Chunks, CoverEveryArrayOnce) {
  std::vector<Array> arrays{{1}, {16}, {17}, {2000}};
  u64 all_chunks = 0;
  for (Array& array : arrays) array.chunks = number_chunks(array.items, 4, &all_chunks);
  std::vector<u32> array_of_chunk(all_chunks);
  launch(arrays.size(), kThreads, [&](NoStorage& /*storage*/) {
    const u32 array = simt::block_index();
    list_chunks(Team::of_block<kThreads>(), array_of_chunk.data(), arrays[array].chunks, array);
  });

  std::vector<i64> covered(arrays.size());
  for (u64 number = 0; number < all_chunks; ++number) {
    const Chunk<Array> chunk(arrays.data(), array_of_chunk.data(), number);
    EXPECT_EQ(std::exchange(covered[&chunk.array - arrays.data()], chunk.end()), chunk.begin());
  }
  EXPECT_EQ(covered, (std::vector<i64>{1, 16, 17, 2000}));
}

TEST(CountTrees, GivePrefixSumsSideBySide) {
  constexpr int kChunks = 77;
  const auto counts = random_numbers<u64>(kChunks, u64{1} << 40);
  std::vector<u64> nodes(2 * kChunks, 1);
  launch(1, kThreads,
         [&](NoStorage& /*storage*/) { zero_counts(Team::of_block<kThreads>(), nodes.data(), 2 * kChunks); });
  const CountTree<2> first(nodes.data(), kChunks, 1, 0);
  const CountTree<2> second(nodes.data(), kChunks, 1, 1);
  for (const int chunk : stable_order(counts)) {
    first.add(chunk, counts[chunk]);
    second.add(chunk, 1);
  }
  for (int chunk = 0; chunk < kChunks; ++chunk)
    EXPECT_EQ(first.before(chunk), std::accumulate(counts.data(), &counts[chunk], u64{0}));
  EXPECT_EQ(second.before(kChunks), kChunks);
}

TEST(Phases, RunEachTaskOnceAndOnlyAfterThePhaseBefore) {
  const std::vector<u64> tasks{1, 9, 2, 30, 1, 1, 0};
  for (u32 seed = 0; seed < 6; ++seed) {
    PhaseState state{};
    std::vector<u64> done(tasks.size());  // a bit for each task
    const auto open = [&](int round, int step) { return tasks.at(2 * round + step); };
    const auto run = [&](const Team& team, int round, int step, u64 task) {
      const int phase = 2 * round + step;
      EXPECT_TRUE(phase == 0 || done[phase - 1] == low_bits(int(tasks[phase - 1])));
      simt::pause();
      if (team.thread() == 0) done[phase] += u64{1} << task;
    };
    using Storage = PhaseStorage<kThreads>;
    launch<Storage>(
        7, kThreads, [&](Storage& storage) { run_phases<2>(state, storage, tasks[0], open, run); }, seed);
    for (std::size_t phase = 0; phase < tasks.size(); ++phase) EXPECT_EQ(done[phase], low_bits(int(tasks[phase])));
  }
}

TEST(Rendezvous, NeverWaitsForBlocksThatCannotStart) {
  constexpr u32 kBlocks = 7;
  for (u32 seed = 0; seed < 6; ++seed) {
    RendezvousState state{};
    u32 worked = 0;
    u32 waited = 0;
    const auto block = [&](NoStorage& /*storage*/) {
      if (simt::thread_index() != 0) return;
      announce_start(state);
      simt::pause();
      ++worked;
      if (!arrive(state, 4)) return;
      await_all(state);
      EXPECT_EQ(worked, kBlocks);
      ++waited;
    };
    launch(kBlocks, kWarpSize, block, seed);
    EXPECT_GE(waited, 1);
    EXPECT_LT(waited, kBlocks);
  }
}

TEST(Chain, SumsTheEarlierLinksBackToARestart) {
  constexpr int kLinks = 100;
  constexpr int kRestart = 60;
  for (u32 seed = 0; seed < 4; ++seed) {
    std::vector<u64> words(1 + kLinks);
    std::vector<u64> before(kLinks);
    const auto run = [&](i64& ticket) {
      const Chain chain(words.data());
      const Team team = Team::of_block<kWarpSize>();
      chain.for_each_link(team, ticket, kLinks,
                          [&](i64 link) { before[link] = chain.pass_on(team.lane, link, 3, link == kRestart); });
    };
    launch<i64>(5, kWarpSize, run, seed);
    for (int link = 0; link < kLinks; ++link) EXPECT_EQ(before[link], 3 * (link > kRestart ? link - kRestart : link));
  }
}

TEST(Chain, LooksBackPastMoreCountsThanAWarpReadsAtOnce) {
  constexpr u64 kPublishedCountOfOne = u64{1} << 62 | 1;
  std::vector<u64> words(1 + 301, kPublishedCountOfOne);
  launch_warp([&](int lane) { EXPECT_EQ(Chain(words.data()).pass_on(lane, 300, 1), 300); });
}

}  // namespace
}  // namespace segsort
