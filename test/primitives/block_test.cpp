// jit_templates/block/
#include "block/bucket_sort.cuh"
#include "block/deal.cuh"
#include "block/mend.cuh"
#include "block/merge_sort.cuh"
#include "block/settle_ties.cuh"
#include "block/shared_bits.cuh"
#include "policy.h"
#include "primitives/launch.h"

namespace segsort {
namespace {

constexpr int kThreads = 96;
constexpr int kItems = 17;
constexpr int kSlots = kThreads * kItems;

TEST(Teams, WorkSideBySide) {
  using Storage = Team::Storage<6 * kWarpSize>;
  launch<Storage>(1, 6 * kWarpSize, [](Storage& storage) {
    const int warp = simt::warp_index();
    const Team team = warp < 3   ? Team::of_warps(0, 3, storage)
                      : warp < 5 ? Team::of_warps(3, 2, storage)
                                 : Team::of_warps(5, 1, storage);
    const u64 thread = team.thread();
    const u64 threads = team.threads();
    EXPECT_EQ(team.count(thread % 4 == 0), threads / 4);
    const Sums<u64> sums = team.sums(thread << 31);
    EXPECT_EQ(sums.before, thread * (thread - 1) / 2 << 31);
    EXPECT_EQ(sums.total, threads * (threads - 1) / 2 << 31);
    const Bounds<u64> bounds = team.combine<u64>({1000 - thread, thread << 40});
    EXPECT_EQ(std::pair(bounds.low, bounds.high), std::pair(1001 - threads, (threads - 1) << 40));
    EXPECT_EQ(team.exclusive_sum(1U), thread);
  });
}

TEST(Stripes, CoverEachSlotOnceWithNeighboursInNeighbouringLanes) {
  std::vector<int> visits(kSlots);
  launch(1, kThreads, [&](NoStorage& /*storage*/) {
    const Team team = Team::of_block<kThreads>();
    for_each_slot<kItems>(team, [&](Slot slot) {
      ++visits.at(slot);
      EXPECT_EQ(slot % kWarpSize, team.lane);
    });
  });
  EXPECT_EQ(visits, std::vector(kSlots, 1));
}

constexpr MergeSortTuning kMergeTuning{.longest_network = 9, .most_wide_origins = 8};

template <class Key, int kRow>
void expect_stable_merge_sort(int length) {
  using Sort = MergeSort<kMergeTuning, kRow, Ties::kTracked, Key>;
  const auto input = random_numbers<Key>(length, 50);
  auto keys = input;
  keys.resize(kThreads * kRow);
  std::vector<u32> origins(keys.size());
  launch(1, kThreads, [&](NoStorage& /*storage*/) {
    Sort(Team::of_block<kThreads>(), keys.data(), origins.data(), {0, length, length}).sort();
  });
  keys.resize(length);
  origins.resize(length);
  EXPECT_EQ(keys, sorted(input));
  EXPECT_EQ(origins, stable_order(input));
}

TEST(MergeSorts, AreStableAtAnyLength) {
  for (const int length : {0, 1, 2, 9, 10, 17, 18, 479, 480}) expect_stable_merge_sort<u32, 5>(length);
  for (const int length : {1, 9, 10, 18, 1000, kSlots}) expect_stable_merge_sort<u64, kItems>(length);
}

template <bool kOrderly>
void expect_a_deal(int buckets, u32 seed) {
  using Dealer = Deal<kThreads / kWarpSize, kItems, 8, kOrderly, 8>;
  const auto of_slot = random_numbers(kSlots, buckets, seed);
  std::vector<u32> origins(kSlots, kSlots);
  using Storage = std::pair<Team::Storage<kThreads>, std::array<u32, kSlots>>;
  launch<Storage>(1, kThreads, [&](Storage& storage) {
    const Team team = Team::of_block(&storage.first);
    const Dealer dealer(team, storage.second.data(), buckets);
    typename Dealer::Words words;
    for_each_slot<kItems>(team, [&](Slot slot) { words[slot.item] = of_slot[slot]; });
    dealer.clear();
    team.sync();
    dealer.place(words, [&](u32 bucket, u32 start, u32 next_start) {
      EXPECT_EQ(start, std::ranges::count_if(of_slot, [&](u32 other) { return other < bucket; }));
      EXPECT_EQ(next_start - start, std::ranges::count(of_slot, bucket));
    });
    for_each_slot<kItems>(team, [&](Slot slot) { origins.at(u16(words[slot.item])) = slot; });
  });
  EXPECT_EQ(sorted(origins), stable_order(std::vector<int>(kSlots)));
  EXPECT_TRUE(std::ranges::is_sorted(origins, {}, [&](u32 origin) {
    return std::pair(of_slot.at(origin), kOrderly ? origin / (kWarpSize * kItems) : 0);
  }));
}

TEST(Deals, OrderByBucketAndThenByWarp) {
  for (const int buckets : {1, 3, 129, 737}) {
    expect_a_deal<true>(buckets, 1);
    expect_a_deal<false>(buckets, 2);
  }
}

// Returns the words that the sort says are in order.
template <BucketSortTuning kTuning = BucketSortTuning{kItems, 987, 128, 128}, class Wanted>
std::vector<u32> bucket_sorted(const std::vector<u32>& input, Wanted wanted, int rounds_if_crowded = 0) {
  using Sort = BucketSort<kTuning>;
  struct Storage {
    typename Sort::template Storage<kThreads> sort;
    Team::Storage<kThreads> team;
  };
  const KeysInFirstSlots occupancy{int(input.size())};
  const Bounds<u32> bounds{sorted(input).front(), sorted(input).back()};
  std::vector<u32> output;
  launch<Storage>(1, kThreads, [&](Storage& storage) {
    const Team team = Team::of_block(&storage.team);
    const Sort sort(team, storage.sort.buffer);
    typename Sort::Words words{};
    for_each_slot<kItems>(team, [&](Slot slot) { words[slot.item] = occupancy.has_key(slot) ? input[slot] : 0; });
    sort.clear();
    team.sync();
    const auto pad = [](bool has_no_key, u32& word) { simt::set_if(has_no_key, word, ~0U); };
    const int count = sort.sort(words, EvenScale{bounds}, occupancy, wanted, pad, rounds_if_crowded);
    if (team.thread() == 0) output.assign(storage.sort.buffer, storage.sort.buffer + count);
  });
  return output;
}

TEST(BucketSorts, SortSmoothWords) {
  for (const int count : {2, 700, kSlots}) {
    const auto words = random_numbers(count, 1 << 30);
    EXPECT_EQ(bucket_sorted(words, AllWords{}), sorted(words));
  }
}

TEST(BucketSorts, OrderLittleMoreThanIsWanted) {
  const auto words = random_numbers(1500, 1 << 30);
  const auto least = bucket_sorted(words, LeastWords{40});
  EXPECT_GE(least.size(), 40);
  EXPECT_LT(least.size(), 100);
  EXPECT_TRUE(std::equal(least.begin(), least.end(), sorted(words).begin()));
}

TEST(BucketSorts, NeverGiveUpOnTheFirstBuckets) {
  constexpr BucketSortTuning kImpatient{kItems, 987, 128, 1, 1000};
  auto words = random_numbers(1500, 1000);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] += i % 15 << 28;
  const auto least = bucket_sorted<kImpatient>(words, LeastWords{700}, 1);
  EXPECT_GE(least.size(), 700);
  EXPECT_TRUE(std::equal(least.begin(), least.end(), sorted(words).begin()));
}

TEST(BucketSorts, GiveUpOnACrowd) {
  auto words = random_numbers(1500, 1000);
  words[0] = 1 << 30;
  EXPECT_TRUE(bucket_sorted(words, AllWords{}).empty());
}

TEST(BucketSorts, DealCrowdsOfOneKeyInOrder) {
  auto words = random_numbers(1500, 4);
  for (u32 slot = 0; slot < words.size(); ++slot) words[slot] = words[slot] << 29 | slot;
  EXPECT_EQ((bucket_sorted<BucketSortTuning{kItems, 987, 32, 3, 0, true, true}>(words, AllWords{}, 20)), sorted(words));
  EXPECT_TRUE((bucket_sorted<BucketSortTuning{kItems, 987, 32, 3, 0, false, true}>(words, AllWords{}, 20)).empty());
}

// The words are 0, 1, 2 and so on, in groups of `size`, with some of those reversed. Returns them, if it succeeds.
std::vector<u32> mended(int size, const std::vector<int>& reversed) {
  std::vector<u32> words(kSlots);
  std::iota(words.begin(), words.end(), 0);
  for (const int group : reversed) std::reverse(&words[group * size], &words[group * size] + size);
  bool succeeded = false;
  launch<Team::Storage<kThreads>>(1, kThreads, [&](Team::Storage<kThreads>& storage) {
    succeeded = mend_groups<MendTuning{3 * kThreads, kThreads * kThreads, 4}, kItems>(
        Team::of_block(&storage), words.data(), kSlots, [&](u32 word) { return word / size; }, std::less());
  });
  return succeeded ? words : std::vector<u32>{};
}

TEST(Groups, AreMendedIfTheyAreFewAndSmall) {
  const auto in_order = stable_order(std::vector<u32>(kSlots));
  EXPECT_EQ(mended(kThreads, {0, 1, kItems - 1}), in_order);
  EXPECT_EQ(mended(2, {8, 9}), in_order);
  EXPECT_TRUE(mended(2, {1, 50, 100, 200}).empty());
  EXPECT_TRUE(mended(kThreads + 1, {3}).empty());
}

// The sample is the first keys.
std::vector<u64> without_shared_bits(const std::vector<u64>& keys) {
  std::vector<u64> squeezed(kSlots);
  launch<Team::Storage<kThreads>>(1, kThreads, [&](Team::Storage<kThreads>& storage) {
    const Team team = Team::of_block(&storage);
    const auto shared =
        SharedBits<u64>::find<kItems>(team, Stripe<u64, 1>{keys[team.lane]}, [&](int slot) { return keys[slot]; });
    for_each_slot<kItems>(team, [&](int slot) { squeezed[slot] = shared.removed_from(keys[slot]); });
  });
  return squeezed;
}

TEST(SharedBitsOfPairs, AreRemovedOnlyIfAllKeysHaveThem) {
  const auto numbers = random_numbers<u64>(kSlots, 1 << 14);
  auto pairs = numbers;
  for (u64& key : pairs) key = key >> 10 << 32 | 0x500000 | key % 1024;
  EXPECT_EQ(without_shared_bits(pairs), numbers);
  EXPECT_EQ(without_shared_bits(numbers), numbers);
  pairs.back() |= 1U << 31;
  EXPECT_EQ(without_shared_bits(pairs), pairs);
}

// Each word has the key's bits from `shift` up, above its slot. Returns the slots in their new order, if it succeeds.
std::vector<u32> settled(const std::vector<u32>& keys, int shift) {
  constexpr u32 kOriginMask = 0x7ff;
  std::vector<u32> words(kSlots);
  for (u32 slot = 0; slot < kSlots; ++slot) words[slot] = (keys[slot] >> shift) * (kOriginMask + 1) + slot;
  words = sorted(words);
  bool succeeded = false;
  launch(1, kThreads, [&](NoStorage& /*storage*/) {
    succeeded = settle_ties<PiecesPolicy{}.ties, kItems>(Team::of_block<kThreads>(), words.data(), kSlots, kOriginMask,
                                                         [&](u32 slot) { return keys[slot]; });
  });
  for (u32& word : words) word &= kOriginMask;
  return succeeded ? words : std::vector<u32>{};
}

TEST(Ties, AreSettledIfTheyAreFewOrInOrder) {
  const auto keys = random_numbers(kSlots, 1 << 20);
  EXPECT_EQ(settled(keys, 6), stable_order(keys));
  EXPECT_TRUE(settled(keys, 18).empty());
  EXPECT_EQ(settled(sorted(keys), 18), stable_order(sorted(keys)));
}

}  // namespace
}  // namespace segsort
