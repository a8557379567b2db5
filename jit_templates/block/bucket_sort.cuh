// Sorts 32-bit words in linear time, given a scale that spreads them: deal them into as many buckets as there are
// words, which leaves each near its place, then put neighbours in order with small networks. It gives up on words that
// crowd.
#pragma once

#include "block/slots.cuh"
#include "block/tuning.h"
#include "thread/network.cuh"

namespace segsort {

// ---- Scale: where a word belongs ----

// position(word, slot) is below width() for a key's word, and never falls as the word grows, though equal words may
// differ by their slots. A whole warp calls it.

struct EvenScale {
  Bounds<u32> bounds;

  SEGSORT_DEVICE float width() const { return float(bounds.high - bounds.low) + 1; }
  SEGSORT_DEVICE u32 position(u32 word, Slot /*slot*/) const { return word - bounds.low; }
};

// The positions of this thread's stripe, where they have been found already.
template <int kItems>
struct GivenScale {
  Row<u32, kItems> positions;
  u32 largest;

  SEGSORT_DEVICE float width() const { return float(largest) + 1; }
  SEGSORT_DEVICE u32 position(u32 /*word*/, Slot slot) const { return positions[slot.item]; }
};

// ---- Occupancy: which slots have keys ----

// The words of other slots are counted too, in buckets after the keys'. That is cheaper than a branch around each
// atomic.

struct KeysInFirstSlots {
  int keys;

  SEGSORT_DEVICE bool has_key(Slot slot) const { return slot.step() < keys - slot.first; }
  SEGSORT_DEVICE int bucket_of_empty(int slot, u32 /*spread*/) const { return slot; }
};

struct KeysInAnySlots {
  int keys;
  u32 in_stripe;  // a bit for each slot of this thread's stripe that has a key

  SEGSORT_DEVICE bool has_key(Slot slot) const { return (in_stripe >> slot.item & 1) != 0; }
  SEGSORT_DEVICE int bucket_of_empty(int slot, u32 spread) const {
    return keys + int(simt::multiply_high(slot, spread));
  }
};

// ---- Wanted: which words must come out in order ----

struct AllWords {
  static constexpr bool kMayBeFewer = false;

  static SEGSORT_DEVICE int rows(const Team& team, u32 /*words_before_row*/) { return team.threads(); }
  static SEGSORT_DEVICE bool is_among(int /*row*/, int /*rows*/) { return true; }
};

struct LeastWords {
  static constexpr bool kMayBeFewer = true;

  int count;

  // The rows of buckets that hold the wanted words, and one more, since words that a caller takes for ties may lie in
  // two neighbouring buckets. Also a barrier.
  SEGSORT_DEVICE int rows(const Team& team, u32 words_before_row) const {
    return team.count(int(words_before_row) < count) + 1;
  }
  static SEGSORT_DEVICE bool is_among(int row, int rows) { return row < rows; }
};

template <BucketSortTuning kTuning>
class BucketSort {
  static constexpr int kItems = kTuning.items_per_thread;

 public:
  using Words = Row<u32, kItems>;

  // The buffer holds first the buckets' counters, then the words.
  template <int kThreads>
  struct Storage {
    alignas(16) u32 buffer[kThreads * kItems];
  };

  SEGSORT_DEVICE BucketSort(const Team& team, u32* buffer) : team_(team), buffer_(buffer) {}

  // Needed before each sort(), with a barrier between them.
  SEGSORT_DEVICE void clear() const { clear_words<kItems>(team_, buffer_); }

  // Each thread gives the words of its stripe. After pad(has_no_key, word), those of no key must not be less than any
  // key's. Returns how many keys are in order at the front of the buffer, or 0 if it gave up. The buffer then still has
  // all the words, unless a bucket is crowded and no rounds are allowed for that.
  template <class Scale, class Occupancy, class Wanted, class Pad>
  SEGSORT_DEVICE int sort(Words& words, const Scale& scale, const Occupancy& occupancy, const Wanted& wanted, Pad pad,
                          int rounds_if_crowded) const {
    simt::trace(Path::kBucketSort);
    const int first_slot = first_of_stripe<kItems>(team_);
    int places[kItems];
    const float width = scale.width();
    find_buckets(words, scale, width, occupancy, first_slot, places);
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      pad(!occupancy.has_key({first_slot, i}), words[i]);
      simt::atomic_add(buffer_ + places[i], 1U);
    }
    team_.sync();
    const Reach reach = turn_counts_into_starts(wanted, rounds_if_crowded > 0);
    if constexpr (kTuning.finds_buckets_twice)
      find_buckets(words, scale, simt::bit_cast<float>(simt::opaque(simt::bit_cast<u32>(width))), occupancy, first_slot,
                   places);
    if (Wanted::kMayBeFewer && reach.rows < team_.threads() && !reach.crowded)
      return lesser(occupancy.keys, sort_first_buckets(words, places, reach.rows * kItems));
    if (reach.crowded && rounds_if_crowded == 0) return 0;

    take_places(places, kTuning.deals_crowds_in_turn && reach.crowded);
#pragma unroll
    for (int i = 0; i < kItems; ++i) buffer_[places[i]] = words[i];
    team_.sync();
    const int rounds = reach.crowded ? rounds_if_crowded : kTuning.rounds;
    return order_neighbours<Wanted>(team_.threads(), rounds, kTuning.busy_threads_weight) ? occupancy.keys : 0;
  }

 private:
  static constexpr int kHalf = kItems / 2;

  // The rows of buckets that have the wanted words, and whether one of those buckets is crowded.
  struct Reach {
    int rows;
    bool crowded;
  };

  SEGSORT_DEVICE u32* row() const { return buffer_ + team_.thread() * kItems; }

  // The factor, in units of 2^-32 and below 1, that maps [0, width) onto the buckets for so many words.
  static SEGSORT_DEVICE u32 spread_for(float words, float width) {
    const float buckets = float(kTuning.buckets_per_thousand) / 1000 * words;
    return u32(lesser(simt::divide_roughly(buckets * 0x1p32F, width), 0x1.fffffep31F));
  }

  template <class Scale, class Occupancy>
  SEGSORT_DEVICE void find_buckets(const Words& words, const Scale& scale, float width, const Occupancy& occupancy,
                                   int first_slot, int (&buckets)[kItems]) const {
    const u32 spread = spread_for(float(occupancy.keys), width);
    const auto slots = float(team_.threads() * kItems);
    const u32 empty_spread = spread_for(slots - float(occupancy.keys), slots);
    const int first = kTuning.finds_buckets_twice ? simt::opaque(first_slot) : first_slot;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const int of_key = int(simt::multiply_high(scale.position(words[i], {first_slot, i}), spread));
      const int of_empty = occupancy.bucket_of_empty(Slot{first, i}, empty_spread);
      buckets[i] = occupancy.has_key({first_slot, i}) ? of_key : of_empty;
    }
  }

  template <class Wanted>
  SEGSORT_DEVICE Reach turn_counts_into_starts(const Wanted& wanted, bool may_deal_all) const {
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
    const int rows = wanted.rows(team_, start);
    if (may_deal_all || Wanted::is_among(team_.thread(), rows + 1)) {
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        const u32 count = row()[i];
        row()[i] = start;
        start += count;
      }
    }
    return {rows, team_.any(fullest > kTuning.fullest_bucket && Wanted::is_among(team_.thread(), rows))};
  }

  // A crowd is often one key, whose words differ only in their slots. If the warps deal in turn, those need little
  // ordering. Ends with a barrier.
  SEGSORT_DEVICE void take_places(int (&places)[kItems], bool in_turn) const {
    const auto take = [&] {
#pragma unroll
      for (int& place : places) place = int(simt::atomic_add(buffer_ + place, 1U));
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

  // Returns how many words those buckets have.
  SEGSORT_DEVICE int sort_first_buckets(const Words& words, int (&places)[kItems], int buckets) const {
    simt::trace(Path::kBucketSortFirstBucketsOnly);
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
    order_neighbours<LeastWords>(rows, kTuning.fullest_bucket, 0);  // always enough, with no bucket crowded
    return end;
  }

  // Sorts each row, then merges the halves that meet between rows. One round settles buckets of up to half a row.
  // Returns whether the rounds were enough.
  template <class Wanted>
  SEGSORT_DEVICE bool order_neighbours(int rows, int rounds, int busy_threads_weight) const {
    const bool has_row = Wanted::is_among(team_.thread(), rows);
    bool unsorted = has_row;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
      if (unsorted) sort_in_registers<0>(row());
      team_.sync();
      if (team_.thread() + 1 < rows && row()[kItems - 1] > row()[kItems])
        sort_in_registers<kItems - kHalf>(row() + kHalf);
      team_.sync();
      unsorted = has_row && row()[kHalf - 1] > row()[kHalf];
      const int busy = team_.count(unsorted);
      if (busy == 0) return true;
      if (busy_threads_weight * busy * round > rounds * team_.threads()) break;
      simt::trace(Path::kBucketSortAnotherRound);
    }
    return false;
  }

  template <int kSortedLeft>
  static SEGSORT_DEVICE void sort_in_registers(u32* first) {
    Words words = Words::load(first);
    sort_words<kSortedLeft>(words);
    words.store(first);
  }

  Team team_;
  u32* buffer_;
};

}  // namespace segsort
