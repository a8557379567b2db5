// Sorts smoothly spread words in linear time: deal them into as many buckets as the tile has slots, which leaves each
// near its place, then put neighbours in order with small networks.
#pragma once

#include "block/team.cuh"
#include "thread/network.cuh"

namespace segsort {

template <int kItems>
class BucketSort {
 public:
  using Words = Row<u32, kItems>;

  // The buffer holds first the buckets' counters, then the words. A barrier must follow before sort().
  SEGSORT_DEVICE BucketSort(const Team& team, u32* buffer) : team_(team), buffer_(buffer) { Words{}.store(row()); }

  // Word i of a thread is that of slot first_slot + 32 * i. Those of the first `count` slots are in [least, largest];
  // the others get `padding` ORed in, and must then sort last. Returns false if a bucket is crowded.
  SEGSORT_DEVICE bool sort(Words& words, int first_slot, int count, u32 least, u32 largest, u32 padding) const {
    // Not quite a bucket for each word, so that keys at regular steps do not meet in one bank.
    const float buckets = 0.987F * float(count);
    const u32 spread = u32(lesser(simt::divide_roughly(buckets * 0x1p32F, float(largest - least) + 1), 0x1.fffffep31F));

    // An empty slot is a bucket of its own. That is cheaper than a branch around each atomic.
    int places[kItems];
    const int held = count - first_slot;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const int bucket = int(simt::multiply_high(words[i] - least, spread));
      places[i] = i * kWarpSize < held ? bucket : first_slot + i * kWarpSize;
      words[i] |= i * kWarpSize < held ? 0 : padding;
      simt::atomic_add(buffer_ + places[i], 1U);
    }
    team_.sync();
    if (!turn_counts_into_starts()) return false;

#pragma unroll
    for (int& place : places) place = int(simt::atomic_add(buffer_ + place, 1U));
    team_.sync();
#pragma unroll
    for (int i = 0; i < kItems; ++i) buffer_[places[i]] = words[i];
    team_.sync();
    order_neighbours();
    return true;
  }

 private:
  // Past this, a merge sort is quicker than the rounds of order_neighbours.
  static constexpr u32 kFullestBucket = 128;
  static constexpr int kHalf = kItems / 2;

  SEGSORT_DEVICE u32* row() const { return buffer_ + team_.thread() * kItems; }

  SEGSORT_DEVICE bool turn_counts_into_starts() const {
    // The counts are read twice, since the registers are full of words and their buckets.
    u32 sum = 0;
    u32 fullest = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const u32 count = row()[i];
      sum += count;
      fullest = greater(fullest, count);
    }
    u32 start = team_.exclusive_sum(sum);
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const u32 count = row()[i];
      row()[i] = start;
      start += count;
    }
    return !team_.any(fullest > kFullestBucket);
  }

  // Sorts each row, then merges the halves that meet between rows. One round settles buckets of up to half a row.
  SEGSORT_DEVICE void order_neighbours() const {
    bool unsorted = true;
    do {
      if (unsorted) sort_window<0>(row());
      team_.sync();
      if (team_.thread() + 1 < team_.threads() && row()[kItems - 1] > row()[kItems]) {
        sort_window<kItems - kHalf>(row() + kHalf);
      }
      team_.sync();
      unsorted = row()[kHalf - 1] > row()[kHalf];
    } while (team_.any(unsorted));
  }

  template <int kSortedLeft>
  static SEGSORT_DEVICE void sort_window(u32* window) {
    Words words = Words::load(window);
    sort_words<kSortedLeft>(words);
    words.store(window);
  }

  Team team_;
  u32* buffer_;
};

}  // namespace segsort
