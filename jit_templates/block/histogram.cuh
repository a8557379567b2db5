// Counts a team's items by bucket, in shared memory. Each thread then looks after a row of kPerThread counters; an odd
// number keeps the rows clear of each other's banks.
#pragma once

#include "block/slots.cuh"

namespace segsort {

// What a thread knows of its row.
template <int kCounters>
struct CountedRow {
  u32 before;  // the items of earlier rows
  u32 items;
  u32 fullest;
  u32 pairs[ceil_div(kCounters, 2)];  // of counts. Reads of shared memory bound a sort, and registers are short

  SEGSORT_DEVICE u32 operator[](int i) const { return i % 2 == 0 ? pairs[i / 2] & 0xffff : pairs[i / 2] >> 16; }
};

// An item keeps its bucket as the shared address of the counter, which needs no work to be used again.
SEGSORT_DEVICE u32 bucket_at(const u32* counters, u32 index) {
  return simt::address_in_shared(counters) + index * sizeof(u32);
}
SEGSORT_DEVICE u32* counter_of(u32 bucket) { return &simt::shared_at<u32>(simt::SharedAddress(bucket)); }

template <int kPerThread>
struct Histogram {
  using Counted = CountedRow<kPerThread>;

  Team team;
  u32* counters;
  bool has_row = true;  // false in a warp whose counters are not in use

  SEGSORT_DEVICE int size() const { return team.threads() * kPerThread; }
  SEGSORT_DEVICE u32* row() const { return counters + (team.warp * kWarpSize + lane_index()) * kPerThread; }

  // Needed before count(), with a barrier between them.
  SEGSORT_DEVICE void clear() const {
    if (has_row) clear_words<kPerThread>(team, counters);
  }

  // For counters that others may still be reading. It begins and ends with a barrier.
  SEGSORT_DEVICE void reset() const {
    team.sync();
    clear();
    team.sync();
  }

  // Counts bucket_of(i) for each of a thread's items. It holds a barrier.
  template <int kItems>
  SEGSORT_DEVICE Counted count(auto bucket_of) const {
#pragma unroll
    for (int i = 0; i < kItems; ++i) simt::atomic_add(counter_of(bucket_of(i)), 1U);
    team.sync();
    Counted own{};
    if (has_row) {
      const u32* const counts = row();
#pragma unroll
      for (int i = 0; i < kPerThread; ++i) {
        const u32 count = counts[i];
        own.items += count;
        own.fullest = greater(own.fullest, count);
        own.pairs[i / 2] = i % 2 == 0 ? count : simt::anew(own.pairs[i / 2] + (count << 16));
      }
    }
    own.before = team.exclusive_sum(own.items);
    return own;
  }

  // Replaces each count of the row by entry(i, items before it, count).
  SEGSORT_DEVICE void rewrite(const Counted& own, auto entry) const {
    if (!has_row) return;
    u32* const entries = row();
    u32 before = own.before;
#pragma unroll
    for (int i = 0; i < kPerThread; before += own[i++]) entries[i] = entry(i, before, own[i]);
  }

  SEGSORT_DEVICE void turn_into_starts(const Counted& own) const {
    rewrite(own, [](int /*i*/, u32 start, u32 /*count*/) { return start; });
  }
};

}  // namespace segsort
