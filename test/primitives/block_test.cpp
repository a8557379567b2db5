// jit_templates/block/
#include "block/bucket_sort.cuh"
#include "block/deal.cuh"
#include "block/fields.cuh"
#include "block/mend.cuh"
#include "block/merge_sort.cuh"
#include "block/occupancy.cuh"
#include "block/settle_ties.cuh"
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

struct Sorted {
  std::vector<u32> words;  // that are in order
  int rounds;
};

// The bucket of a word is its top ten bits. Only the `first` buckets are sorted, if that is not 0.
Sorted bucket_sorted(const std::vector<u32>& input, bool in_turn = false, u32 first = 0) {
  using Sort = BucketSort<BucketSortTuning{.rounds = 3, .busy_rounds = 2}, Policy{}.merge_sort, kItems>;
  struct Storage {
    alignas(16) u32 buffer[kSlots];
    Team::Storage<kThreads> team;
  };
  const KeysInFirstSlots occupancy{int(input.size())};
  Sorted result{};
  launch<Storage>(1, kThreads, [&](Storage& storage) {
    const Team team = Team::of_block(&storage.team);
    Sort::Words words{};
    Sort::Words buckets{};
    for_each_slot<kItems>(team, [&](Slot slot) {
      words[slot.item] = occupancy.has_key(slot) ? input[slot] : ~0U;
      buckets[slot.item] = bucket_at(storage.buffer, occupancy.has_key(slot) ? input[slot] >> 22 : kSlots - 1);
    });
    const Histogram<kItems> histogram{team, storage.buffer};
    histogram.reset();
    histogram.turn_into_starts(histogram.count<kItems>([&](int i) { return buckets[i]; }));
    team.sync();
    const Sort sort(team, storage.buffer);
    const int count = first > 0 ? sort.sort_first(words, buckets, first) : occupancy.keys;
    const int rounds = first > 0 ? 0 : sort.sort(words, buckets, in_turn);
    if (rounds < 0) sort.merge();
    if (team.thread() == 0) result = {{storage.buffer, storage.buffer + count}, rounds};
  });
  return result;
}

TEST(BucketSorts, SortSmoothWordsInARoundOrTwo) {
  for (const int count : {2, 700, kSlots}) {
    const auto words = random_numbers(count, ~0U);
    const Sorted result = bucket_sorted(words);
    EXPECT_EQ(result.words, sorted(words));
    EXPECT_TRUE(result.rounds == 0 || result.rounds == 1);
  }
}

TEST(BucketSorts, OrderOnlyTheFirstBucketsHoweverFull) {
  auto words = random_numbers(1500, 1000);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] += i % 15 << 28;
  const auto least = bucket_sorted(words, false, 7 << 6).words;
  EXPECT_EQ(least.size(), 700);
  EXPECT_TRUE(std::equal(least.begin(), least.end(), sorted(words).begin()));
}

TEST(BucketSorts, MergeACrowd) {
  const auto words = random_numbers(1500, 1000);
  const Sorted result = bucket_sorted(words);
  EXPECT_EQ(result.words, sorted(words));
  EXPECT_EQ(result.rounds, -1);
}

TEST(BucketSorts, DealCrowdsOfOneKeyNearlyInOrder) {
  auto words = random_numbers(1500, 16);
  for (u32 slot = 0; slot < words.size(); ++slot) words[slot] = words[slot] << 28 | slot;
  EXPECT_EQ(bucket_sorted(words, true).words, sorted(words));
  EXPECT_GE(bucket_sorted(words, true).rounds, 0);
  EXPECT_EQ(bucket_sorted(words, false).rounds, -1);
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

// The sample is the first keys. Returns nothing if they have no fields.
std::vector<u32> joined(const std::vector<u64>& keys) {
  std::vector<u32> all(kSlots);
  bool are_packed = false;
  launch<Team::Storage<kThreads>>(1, kThreads, [&](Team::Storage<kThreads>& storage) {
    const Team team = Team::of_block(&storage);
    const auto key_in = [&](int slot) { return keys[slot]; };
    const auto fields = Fields<u64>::find<kItems>(team, KeysInFirstSlots{kSlots}, keys[team.lane], key_in);
    are_packed = fields.are_packed();
    if (!are_packed) return;
    Row<u32, kItems> codes;
    fields.join(team, codes, key_in);
    for_each_slot<kItems>(team, [&](Slot slot) { all[slot] = codes[slot.item] >> (32 - fields.width()); });
  });
  return are_packed ? all : std::vector<u32>{};
}

TEST(FieldsOfKeys, AreJoinedWithoutTheBitsThatAllShare) {
  auto numbers = random_numbers(kSlots, 1 << 18);
  std::vector<u64> triples;
  triples.reserve(numbers.size());
  for (const u64 number : numbers)
    triples.push_back(number >> 14 << 60 | (number >> 10 & 15) << 32 | 0x500000 | number % 1024);
  EXPECT_EQ(joined(triples), numbers);
  EXPECT_TRUE(joined({numbers.begin(), numbers.end()}).empty());

  triples.back() |= 1U << 10;
  for (u32& number : numbers) number = number >> 10 << 11 | number % 1024;
  numbers.back() |= 1U << 10;
  EXPECT_EQ(joined(triples), numbers);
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
                                                         [&](u32 slot) { return keys[slot]; }) >= 0;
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
