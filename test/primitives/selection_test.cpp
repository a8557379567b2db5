// The primitives of a selection, in jit_templates/block/ and jit_templates/warp/.
#include "block/ranks.cuh"
#include "block/take.cuh"
#include "primitives/launch.h"
#include "warp/least.cuh"

namespace segsort {
namespace {

constexpr int kThreads = 128;

// A few far apart, and the rest close together with many ties.
template <class Key>
std::vector<Key> keys_with_outliers(int count) {
  std::vector<Key> keys = random_numbers<Key>(count, count / 3 + 1);
  for (Key& key : keys) key += ~Key{0} / 2;
  keys[count / 2] = 0;
  keys[count / 3] = ~Key{0};
  return keys;
}

// The list is the start of the stable order, in input order.
template <class Key>
void expect_least(const std::vector<Key>& keys, const IndexList& list, int fewest, int most) {
  ASSERT_TRUE(fewest <= list.count && list.count <= most) << list.count;
  std::vector<u32> least = stable_order(keys);
  least.resize(list.count);
  EXPECT_EQ(std::vector(list.indices, list.indices + list.count), sorted(least));
}

template <class Key>
void expect_cuts(const std::vector<Key>& keys) {
  struct Storage {
    alignas(16) Key keys[1024];
    u32 indices[1024];
    Histogram::Storage<kThreads> histogram;
    Team::Storage<kThreads> team;
  };
  const int count = static_cast<int>(keys.size());
  launch<Storage>(1, kThreads, [&](Storage& storage) {
    const Team team = Team::of_block(&storage.team);
    std::copy(keys.begin(), keys.end(), storage.keys);
    for (const auto& [fewest, most] :
         {std::pair{1, 1}, {count / 5, count / 5}, {count / 2, count - 9}, {count, count}}) {
      const KeysOnChip<Key> on_chip{storage.keys, count};
      IndexList list{storage.indices, most};
      take(team, on_chip, find_cut(team, on_chip, fewest, most, storage.histogram.of_team(0)), list);
      if (team.thread() == 0) expect_least(keys, list, fewest, most);

      const KeyArray<Key, 2> array{keys.data(), count};
      const ByCut<Key> marker{find_cut(team, array, fewest, most, storage.histogram.of_team(0))};
      list.count = 0;
      take_in_rounds(team, array, marker, list);
      if (team.thread() == 0) expect_least(keys, list, fewest, most);

      IndexList too_small{storage.indices, fewest - 1};
      take_in_rounds(team, array, marker, too_small);
      EXPECT_TRUE(too_small.overflowed());
    }
  });
}

TEST(Cuts, LeaveTheLeastKeysAndTheEarliestTies) {
  expect_cuts(random_numbers(1023, ~0U));
  expect_cuts(std::vector<u32>(301, 7));
  expect_cuts(keys_with_outliers<u32>(1001));
  expect_cuts(keys_with_outliers<u128>(777));
  std::vector<Joined<u32, u128>> joined;
  for (const u128 key : keys_with_outliers<u128>(500))
    joined.push_back(Joined<u32, u128>::of(joined.size() % 3 == 0 ? 0 : 1, key));
  expect_cuts(joined);
}

TEST(Ranks, ByPairs) {
  for (const int count : {1, 9, 64, 127}) {
    const std::vector<u64> words = random_numbers<u64>(count, ~0ULL);
    std::vector<u32> order(count);
    launch(1, kThreads, [&](NoStorage& /*storage*/) {
      rank_by_pairs(
          Team::of_block<kThreads>(), count, [&](int i) { return words.at(i); },
          [&](int rank, int i) { order.at(rank) = i; });
    });
    EXPECT_EQ(order, stable_order(words));
  }
}

TEST(Ranks, ByANetworkOverSomeWarps) {
  using Words = Row<u64, 4>;
  for (const int warps : {1, 2, 4}) {
    std::vector<u64> words = random_numbers<u64>(4 * kThreads, 1000);
    std::vector<u64> expected = words;
    std::sort(expected.begin(), expected.begin() + std::ptrdiff_t{4} * kWarpSize * warps);
    launch<Words[kThreads]>(1, kThreads, [&](Words* exchange) {
      const Team team = Team::of_block<kThreads>();
      u64* own = &words[std::size_t{4} * team.thread()];
      Words row = Words::load(own);
      bitonic_sort(team, warps, row, exchange->at);
      row.store(own);
    });
    EXPECT_EQ(words, expected);
  }
}

template <int kItems>
void expect_transposed() {
  const std::vector<u32> in_order = random_numbers(kWarpSize, 1ULL << 32);
  launch_warp([&](int lane) {
    u32 own = 0;
    for (int bit = 0; bit < 32; ++bit) {
      const int item = (bit / kItems * kWarpSize + lane) * kItems + bit % kItems;
      own |= (in_order[item / 32] >> item % 32 & 1) << bit;
    }
    EXPECT_EQ(transpose_bits<kItems>(own, lane), in_order[lane]);
  });
}

TEST(Bits, AreTransposedForEverySizeOfPacket) {
  expect_transposed<1>();
  expect_transposed<2>();
  expect_transposed<4>();
  expect_transposed<8>();
  expect_transposed<16>();
}

TEST(Least, OfTwoKeysInEachLane) {
  for (const std::vector<u64>& keys :
       {random_numbers<u64>(64, ~0ULL), random_numbers<u64>(64, 9), keys_with_outliers<u64>(64)}) {
    const std::vector<u32> order = stable_order(keys);
    launch_warp([&](int lane) {
      const Row<u64, 2> own{keys[lane], keys[lane + kWarpSize]};
      EXPECT_EQ(slot_of_rank<64>(own, 64, lane), order[lane]);
      EXPECT_EQ(bound_on_least(own, 1, lane), keys[order[0]]);
      EXPECT_GE(bound_on_least(own, 9, lane), keys[order[8]]);
      EXPECT_LE(bound_on_least(own, 9, lane), keys[order[16]]);
      EXPECT_EQ(bound_on_least(own, 32, lane), keys[order[31]]);
    });
  }
}

}  // namespace
}  // namespace segsort
