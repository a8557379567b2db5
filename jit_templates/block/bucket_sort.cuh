// Sorts smoothly spread words in linear time: deal them into as many buckets as the tile has slots, which leaves each
// near its place, then put neighbours in order with small networks.
#pragma once

#include "block/team.cuh"
#include "keys/prefix.cuh"
#include "thread/network.cuh"

namespace segsort {

// What a thread knows of the words to sort.
struct BucketWork {
  int first_slot;  // its word i is that of slot first_slot + 32 * i
  int keys;        // the words of keys, which with no nulls are those of the first slots
  u32 key_items;   // with nulls, a bit for each of its words that is a key's
  int needed;      // in top-k, how many of the least words must come out in order
};

template <int kItems>
class BucketSort {
 public:
  using Words = Row<u32, kItems>;

  // The buffer holds first the buckets' counters, then the words. A barrier must follow before sort().
  SEGSORT_DEVICE BucketSort(const Team& team, u32* buffer) : team_(team), buffer_(buffer) { Words{}.store(row()); }

  // The words of keys are in [least, largest]; the others get `padding` ORed in, and must then sort last. Returns how
  // many of the keys' words are in order, or 0 if buckets are too crowded. Images are in the buffer even then.
  SEGSORT_DEVICE int sort(Words& words, const BucketWork& work, u32 least, u32 largest, u32 padding) const {
    int places[kItems];
    find_buckets(words, work, least, largest, places);
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (!is_key(work, i) && !kImageIsWord) words[i] = kNullable ? padding : words[i] | padding;
      simt::atomic_add(buffer_ + places[i], 1U);
    }
    team_.sync();
    const Reach reach = turn_counts_into_starts(work.needed);
    if constexpr (kShortOfRegisters) find_buckets(words, work, least, simt::opaque(largest), places);
    if (kTopK && reach.rows < team_.threads() && !reach.crowded)
      return lesser(work.keys, sort_first_buckets(words, places, reach.rows * kItems));
    if (reach.crowded && !kImageIsWord) return 0;

#pragma unroll
    for (int& place : places) place = int(simt::atomic_add(buffer_ + place, 1U));
    team_.sync();
#pragma unroll
    for (int i = 0; i < kItems; ++i) buffer_[places[i]] = words[i];
    team_.sync();
    // A crowd of images is often one image, which needs no ordering.
    const int rounds = !kImageIsWord ? kEnoughRounds : reach.crowded ? 2 : 8;
    return order_neighbours(team_.threads(), rounds) ? work.keys : 0;
  }

 private:
  // Past this, a merge sort is quicker than the rounds of order_neighbours.
  static constexpr u32 kFullestBucket = 128;
  static constexpr int kEnoughRounds = kFullestBucket;
  static constexpr int kHalf = kItems / 2;

  // Then buckets are found twice rather than kept.
  static constexpr bool kShortOfRegisters = !kImageIsWord && (sizeof(Image) > 4 || kNullable || kTopK);

  // The rows of buckets that have the needed words, and whether one of those buckets is crowded.
  struct Reach {
    int rows;
    bool crowded;
  };

  SEGSORT_DEVICE u32* row() const { return buffer_ + team_.thread() * kItems; }

  // In units of 2^-32, and below 1.
  static SEGSORT_DEVICE u32 fraction(float dividend, float divisor) {
    return u32(lesser(simt::divide_roughly(dividend * 0x1p32F, divisor), 0x1.fffffep31F));
  }

  static SEGSORT_DEVICE bool is_key(const BucketWork& work, int i) {
    return kNullable ? (work.key_items >> i & 1) != 0 : i * kWarpSize < work.keys - work.first_slot;
  }

  // Other words than the keys' spread over the buckets after theirs. That is cheaper than a branch around each atomic.
  SEGSORT_DEVICE void find_buckets(const Words& words, const BucketWork& work, u32 least, u32 largest,
                                   int (&buckets)[kItems]) const {
    // Not quite a bucket for each word, so that keys at regular steps do not meet in one bank.
    const u32 spread = fraction(0.987F * float(work.keys), float(largest - least) + 1);
    const auto slots = float(team_.threads() * kItems);
    const u32 rest_spread = fraction(0.987F * (slots - float(work.keys)), slots);
    const int first_slot = kShortOfRegisters ? simt::opaque(work.first_slot) : work.first_slot;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const int slot = first_slot + i * kWarpSize;
      const int bucket = int(simt::multiply_high(words[i] - least, spread));
      const int spare = kNullable ? work.keys + int(simt::multiply_high(slot, rest_spread)) : slot;
      buckets[i] = is_key(work, i) ? bucket : spare;
    }
  }

  SEGSORT_DEVICE Reach turn_counts_into_starts(int needed) const {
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
    // One row more than they reach, since words with one prefix may lie in two neighbouring buckets.
    const int rows = kTopK ? team_.count(int(start) < needed) + 1 : team_.threads();
    if (!kTopK || kImageIsWord || team_.thread() <= rows) {
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        const u32 count = row()[i];
        row()[i] = start;
        start += count;
      }
    }
    return {rows, team_.any(fullest > kFullestBucket && (!kTopK || team_.thread() < rows))};
  }

  // Returns how many words those buckets have.
  SEGSORT_DEVICE int sort_first_buckets(const Words& words, int (&places)[kItems], int buckets) const {
    const int end = int(buffer_[buckets]);
#pragma unroll
    for (int& place : places) place = place < buckets ? int(simt::atomic_add(buffer_ + place, 1U)) : -1;
    team_.sync();
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (places[i] >= 0) buffer_[places[i]] = words[i];
    }
    const int rows = ceil_div(end, kItems);
    if (end + team_.thread() < rows * kItems) buffer_[end + team_.thread()] = ~0U;
    team_.sync();
    order_neighbours(rows, kEnoughRounds);
    return end;
  }

  // Sorts each row, then merges the halves that meet between rows. One round settles buckets of up to half a row.
  // Returns whether the rounds were enough.
  SEGSORT_DEVICE bool order_neighbours(int rows, int rounds) const {
    const bool has_row = !kTopK || team_.thread() < rows;
    bool unsorted = has_row;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
      if (unsorted) sort_window<0>(row());
      team_.sync();
      if (team_.thread() + 1 < rows && row()[kItems - 1] > row()[kItems]) sort_window<kItems - kHalf>(row() + kHalf);
      team_.sync();
      unsorted = has_row && row()[kHalf - 1] > row()[kHalf];
      if (!team_.any(unsorted)) return true;
    }
    return false;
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
