// Sorts 32-bit words that have been counted by buckets. They are dealt to those, which leaves each near its place, and
// small networks put neighbours in order. With about a bucket for each word that takes linear time. Whatever disorder
// is left takes a merge sort.
#pragma once

#include "block/histogram.cuh"
#include "block/merge_sort.cuh"
#include "warp/bitonic.cuh"

namespace segsort {

// The buffer holds first where each bucket starts, and in the end the words. Each thread has a row of kItems of both.
template <BucketSortTuning kTuning, MergeSortTuning kMerging, int kItems>
class BucketSort {
 public:
  using Words = Row<u32, kItems>;

  SEGSORT_DEVICE BucketSort(const Team& team, u32* buffer) : team_(team), buffer_(buffer) {}

  // Each thread gives the words of its stripe, and their buckets. A crowd is often one key, whose words differ only in
  // their slots. If the warps deal `in_turn`, those need little ordering. Returns the further rounds
  // that the networks took, or -1 if merge() must finish. All of these end with a barrier.
  SEGSORT_DEVICE int sort(const Words& words, Words& buckets, bool in_turn) const {
    simt::trace(Path::kBucketSort);
    take_places(buckets, in_turn);
#pragma unroll
    for (int i = 0; i < kItems; ++i) buffer_[buckets[i]] = words[i];
    team_.sync();
    return order_neighbours<false>(team_.threads());
  }

  // Sorts only the words of the `first` buckets, which should have no large crowd. Returns their number.
  SEGSORT_DEVICE int sort_first(const Words& words, Words& buckets, u32 first) const {
    simt::trace(Path::kBucketSortFirstBucketsOnly);
    constexpr u32 kNoPlace = ~0U;
    const int end = int(buffer_[first]);
#pragma unroll
    for (int i = 0; i < kItems; ++i)
      buckets[i] = buckets[i] < bucket_at(buffer_, first) ? simt::atomic_add(counter_of(buckets[i]), 1U) : kNoPlace;
    team_.sync();
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (buckets[i] != kNoPlace) buffer_[buckets[i]] = words[i];
    }
    const int rows = ceil_div(end, kItems);
    if (end + team_.thread() < rows * kItems) buffer_[end + team_.thread()] = ~0U;
    team_.sync();
    order_neighbours<true>(rows);
    return end;
  }

  // Sorts any words in the buffer, which have passed a barrier. Within a warp, shuffles are cheaper than merges.
  SEGSORT_DEVICE void merge() const {
    simt::trace(Path::kBucketSortMerge);
    Words words = Words::load(row());
    bitonic_sort<Unrolled::kNo>(words, team_.lane, kWarpSize, kWarpSize);
    words.store(row());
    team_.sync();
    const int slots = team_.threads() * kItems;
    MergeSort<kMerging, kItems, Ties::kFree, u32>(team_, buffer_, nullptr, {0, slots, slots}).merge_rows(2 * kWarpSize);
  }

 private:
  static constexpr int kHalf = kItems / 2;

  SEGSORT_DEVICE u32* row() const { return buffer_ + team_.thread() * kItems; }

  SEGSORT_DEVICE void take_places(Words& places, bool in_turn) const {
    const auto take = [&] {
#pragma unroll
      for (int i = 0; i < kItems; ++i) places[i] = simt::atomic_add(counter_of(places[i]), 1U);
    };
    if (!in_turn || team_.warps == 1) {
      take();
      return team_.sync();
    }
    simt::trace(Path::kBucketSortInTurn);
#pragma unroll 1
    for (int turn = 0; turn < team_.warps; ++turn) {
      if (turn == team_.warp) take();
      team_.sync();
    }
  }

  // Sorts each of the first rows, then merges the halves that meet between them. One round settles buckets of up to
  // half a row. Returns the further rounds that it took. Unless it `kPersists`, it gives up with -1 once it looks
  // slower than a merge sort.
  template <bool kPersists>
  SEGSORT_DEVICE int order_neighbours(int rows) const {
    const bool has_row = !kPersists || team_.thread() < rows;
    bool unsorted = has_row;
#pragma unroll 1
    for (int round = 0;; ++round) {
      // The upper half of a row stays in registers from one step to the next.
      Words words{};
      if (unsorted) {
        words = Words::load(row());
        sort_words(words);
        store<0, kHalf>(words, row());
      }
      Words halves;
#pragma unroll
      for (int i = 0; i < kItems; ++i) halves[i] = words[(kHalf + i) % kItems];
      team_.sync();
      const bool overlaps =
          team_.thread() + 1 < rows && (unsorted ? words[kItems - 1] : row()[kItems - 1]) > row()[kItems];
      if (overlaps) {
        if (!unsorted) load<0, kItems - kHalf>(halves, row() + kHalf);
        load<kItems - kHalf, kItems>(halves, row() + kHalf);
        sort_words<kItems - kHalf>(halves);
        store<kItems - kHalf, kItems>(halves, row() + kHalf);
      }
      if (unsorted || overlaps) store<0, kItems - kHalf>(halves, row() + kHalf);
      team_.sync();
      unsorted = has_row && row()[kHalf - 1] > row()[kHalf];
      const int busy = team_.count(unsorted);
      if (busy == 0) return round;
      if (!kPersists && (round == kTuning.rounds || busy * round > kTuning.busy_rounds * team_.threads())) return -1;
      simt::trace(Path::kBucketSortAnotherRound);
    }
  }

  template <int kBegin, int kEnd>
  static SEGSORT_DEVICE void load(Words& words, const u32* first) {
#pragma unroll
    for (int i = kBegin; i < kEnd; ++i) words[i] = first[i];
  }

  template <int kBegin, int kEnd>
  static SEGSORT_DEVICE void store(const Words& words, u32* first) {
#pragma unroll
    for (int i = kBegin; i < kEnd; ++i) first[i] = words[i];
  }

  Team team_;
  u32* buffer_;
};

}  // namespace segsort
