// jit_templates/warp/
#include "policy.h"
#include "primitives/launch.h"
#include "warp/bitonic.cuh"
#include "warp/search.cuh"
#include "warp/select.cuh"

namespace segsort {
namespace {

TEST(Collectives, ReduceAndScanWideValues) {
  auto values = random_numbers<u64>(kWarpSize, u64{1} << 34);  // many share their upper half
  launch_warp([&](int lane) {
    EXPECT_EQ(warp_min(values[lane]), sorted(values).front());
    EXPECT_EQ(warp_max(values[lane]), sorted(values).back());
    EXPECT_EQ(broadcast(values[lane], 7), values[7]);
    EXPECT_EQ(shuffle_xor(values[lane], 5), values[lane ^ 5]);
    EXPECT_EQ(warp_inclusive_sum(values[lane], lane), std::accumulate(values.data(), &values[lane] + 1, u64{0}));
  });
}

TEST(Collectives, VisitTheLanesThatAsk) {
  launch_warp([](int lane) {
    std::vector<int> visited;
    for_each_lane_where(lane % 15 == 1, [&](int other) { visited.push_back(other); });
    EXPECT_EQ(visited, (std::vector{1, 16, 31}));
    EXPECT_EQ(count_before(0xaaaaaaaa, lane), lane / 2);
  });
}

// Groups of 16, 8, 4, 2, 1 and 1 lanes.
int group_of(int lane) { return std::max(1, 1 << bit_width(u32(kWarpSize - 1 - lane)) >> 1); }

template <Unrolled kUnrolled, class Word, int kCount>
void expect_groups_sorted(int (*lanes_of)(int), u64 below) {
  auto words = random_numbers<Word>(kWarpSize * kCount, below);
  auto expected = words;
  for (int lane = 0; lane < kWarpSize; lane += lanes_of(lane))
    std::sort(expected.begin() + lane * kCount, expected.begin() + (lane + lanes_of(lane)) * kCount);
  launch_warp([&](int lane) {
    auto row = Row<Word, kCount>::load(&words[lane * kCount]);
    bitonic_sort<kUnrolled>(row, lane, lanes_of(lane), lanes_of(0));
    row.store(&words[lane * kCount]);
  });
  EXPECT_EQ(words, expected);
}

TEST(BitonicSort, SortsEachGroupOfLanes) {
  expect_groups_sorted<Unrolled::kYes, u32, 8>(group_of, 1000);
  expect_groups_sorted<Unrolled::kYes, u32, 5>(group_of, 3);
  expect_groups_sorted<Unrolled::kNo, u64, 17>([](int /*lane*/) { return kWarpSize; }, ~u64{0});
}

TEST(LeastWords, GoToEveryLaneOfTheGroup) {
  const auto words = stable_order(random_numbers(kWarpSize * 8, 1000));
  launch_warp([&](int lane) {
    const int lanes = group_of(lane);
    const auto least = least_words<5>(Row<u32, 8>::load(&words[lane * 8]), 4, lanes, 16);
    const auto group = words.begin() + (lane & -lanes) * 8;
    auto expected = sorted(std::vector(group, group + lanes * 8));
    expected.resize(4);
    EXPECT_EQ(std::vector(least.at, least.at + 4), expected);
  });
}

TEST(WarpSearch, FindsTheFirstTrueIndexAndLooksAtNoneOutside) {
  for (const i64 length : {0, 1, 31, 32, 33, 1000, 100000}) {
    for (const i64 first : {i64{0}, length / 3, greater<i64>(length - 1, 0), length}) {
      launch_warp([&](int lane) {
        const auto holds = [&](i64 index) {
          EXPECT_TRUE(7 <= index && index < 7 + length);
          return index >= 7 + first;
        };
        EXPECT_EQ(warp_first_true<i64>(lane, 7, 7 + length, holds), 7 + first);
      });
    }
  }
}

}  // namespace
}  // namespace segsort
