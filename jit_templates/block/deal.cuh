// Finds the places of a tile's items in the order of their buckets, with one atomic for each.
//
// If the deal is kOrderly, each warp counts apart, so the warps keep their order. So do the lanes of a warp on every
// GPU that we know, but nothing promises that, so list_origins() checks.
#pragma once

#include "block/merge_sort.cuh"

namespace segsort {

template <int kWarps, int kItems, int kBucketsPerThread, bool kOrderly, int kCrowd>
class Deal {
  // Two warps share a row of counters, with half of each word.
  static constexpr int kRows = kOrderly ? ceil_div(kWarps, 2) : 1;
  static constexpr int kRow = kBucketsPerThread * kWarps * kWarpSize;
  static constexpr int kPairs = kBucketsPerThread / 2;
  static_assert(kRows * kRow <= kWarps * kWarpSize * kItems);

  struct alignas(8) Pair {
    u32 at[2];
  };

 public:
  using Words = Stripe<u32, kItems>;

  // The counters take up to a word for each slot. There are at most kRow buckets.
  SEGSORT_DEVICE Deal(const Team& team, u32* counters, int buckets)
      : team_(team), counters_(counters), buckets_(buckets) {}

  // Needed before place(), with a barrier between them.
  SEGSORT_DEVICE void clear() const {
    for_each_pair([&](Pair* pair, int /*i*/) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) pair[row * kRow / 2] = {};
    });
  }

  // Each word has a bucket, and then gets that in its upper half, and its place in its lower. One thread calls
  // tell(bucket, start, next_start) for each even bucket. It ends with a barrier, after which the counters are free.
  template <class Tell>
  SEGSORT_DEVICE void place(Words& words, Tell tell) const {
    u32* row = counters_ + (kOrderly ? team_.warp / 2 * kRow : 0);
    const int half = kOrderly ? team_.warp % 2 : 0;
    if (is_crowded(words[0]) || is_crowded(words[kItems - 1])) {
      simt::trace(Path::kDealCrowd);
#pragma unroll
      for (u32& word : words.at) word = word << 16 | rank_by_vote(row, 16 * half, word);
    } else {
#pragma unroll
      for (u32& word : words.at) word = word << 16 | u16(simt::atomic_add(row + word, 1U << 16 * half) >> 16 * half);
    }
    team_.sync();
    turn_counts_into_starts(tell);
    team_.sync();
    const char* starts = reinterpret_cast<const char*>(row) + 2 * half;
#pragma unroll
    for (u32& word : words.at) word += *reinterpret_cast<const u16*>(starts + (word >> 14));  // as a rank is below 2^14
    team_.sync();
  }

  // After place(), leaves a word for each item in the counters' room: its bucket above its origin. The order is stable
  // just if those rise. It waits for the thread's copies, and ends with a barrier.
  template <MergeSortTuning kMerging>
  SEGSORT_DEVICE void list_origins(const Words& places) const {
    u32* const words = counters_;
    for_each_slot<kItems>(team_,
                          [&](Slot slot) { words[u16(places[slot.item])] = (places[slot.item] & ~0xffffU) | slot; });
    team_.sync();
    const int first = (team_.warp * kWarpSize + lane_index()) * kItems;
    bool falls = first > 0 && words[first] < words[greater(first - 1, 0)];
#pragma unroll
    for (int i = 1; i < kItems; ++i) falls |= words[first + i] < words[first + i - 1];
    simt::wait_for_copies();
    if (!team_.any(falls)) return;
    simt::trace(Path::kDealMended);
    constexpr int kSlots = kWarps * kWarpSize * kItems;
    MergeSort<kMerging, kItems, Ties::kFree, u32>(team_, words, nullptr, {0, kSlots, kSlots}).sort();
  }

 private:
  template <class Visit>
  SEGSORT_DEVICE void for_each_pair(Visit visit) const {
    const int first = (team_.warp * kWarpSize + lane_index()) * kPairs;
#pragma unroll
    for (int i = 0; i < kPairs; ++i) {
      if (2 * (first + i) < buckets_) visit(reinterpret_cast<Pair*>(counters_) + first + i, i);
    }
  }

  static SEGSORT_DEVICE u32 peers_of_middle_lane(u32 bucket) {
    return simt::ballot(bucket == broadcast(bucket, kWarpSize / 2));
  }
  static SEGSORT_DEVICE bool is_crowded(u32 bucket) { return simt::popcount(peers_of_middle_lane(bucket)) >= kCrowd; }

  // Lanes that add to one counter wait for each other. So one adds for all that agree with the middle lane, while the
  // rest of those add nothing, elsewhere.
  static SEGSORT_DEVICE u32 rank_by_vote(u32* row, int shift, u32 bucket) {
    const int lane = lane_index();
    const u32 peers = peers_of_middle_lane(bucket);
    const bool is_peer = (peers >> lane & 1) != 0;
    const bool leads = lane == kWarpSize / 2;
    const u32 count = leads ? simt::popcount(peers) : is_peer ? 0 : 1;
    const u32 rank =
        u16(simt::atomic_add(row + (count > 0 ? bucket : bucket ^ lane ^ kWarpSize / 2), count << shift) >> shift);
    const u32 among_peers = broadcast(rank, kWarpSize / 2) + count_before(peers, lane);
    return is_peer ? among_peers : rank;
  }

  template <class Tell>
  SEGSORT_DEVICE void turn_counts_into_starts(Tell tell) const {
    const auto both_halves = [](u32 word) { return u32(u16(word)) + (word >> 16); };
    u32 totals[kPairs][2] = {};
    u32 sum = 0;
    for_each_pair([&](const Pair* pair, int i) {
      Pair halves{};
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const Pair counts = pair[row * kRow / 2];
        halves = {halves.at[0] + counts.at[0], halves.at[1] + counts.at[1]};
      }
      sum += (totals[i][0] = both_halves(halves.at[0])) + (totals[i][1] = both_halves(halves.at[1]));
    });
    u32 start = team_.exclusive_sum(sum);
    for_each_pair([&](Pair* pair, int i) {
      Pair next{start, start + totals[i][0]};
      start = next.at[1] + totals[i][1];
      tell(int(reinterpret_cast<u32*>(pair) - counters_), next.at[0], next.at[1]);
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        Pair words = pair[row * kRow / 2];
#pragma unroll
        for (int j = 0; j < 2; ++j) {
          const u32 counts = words.at[j];
          words.at[j] = next.at[j] * 0x10001 + (counts << 16);
          next.at[j] += both_halves(counts);
        }
        pair[row * kRow / 2] = words;
      }
    });
  }

  Team team_;
  u32* counters_;
  int buckets_;
};

}  // namespace segsort
