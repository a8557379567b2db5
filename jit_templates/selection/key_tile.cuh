// Keys in the registers of kLanes lanes: kRows rows, with a key for each lane. Lanes trade columns from row to row, so
// that keys which are good at regular steps reach them all.
#pragma once

#include "selection/segment_keys.cuh"

namespace segsort {

template <class Job, int kLanes, int kRows>
class KeyTile {
  using Keys = SegmentKeys<Job>;
  using Key = typename Keys::Key;
  using Quick = typename Keys::Quick;

 public:
  // In each row a lane takes the column that differs from its own by a trade, the row's number modulo this.
  static constexpr int kTrades = lesser(kRows / Job::kPolicy.pick.rows_per_trade, kLanes / 2);

  // Where in the tile the key is that a lane has for a row.
  static SEGSORT_DEVICE int offset_of(int lane, int row) { return row * kLanes + (lane ^ (row & (kTrades - 1))); }

  // Of the `count` items from position `first`. In place of any that are missing it has keys as late as any.
  SEGSORT_DEVICE KeyTile(const Keys& keys, int first, int count, int lane) {
#pragma unroll
    for (int trade = 0; trade < kTrades; ++trade) {
      const int column = lane ^ trade;
#pragma unroll
      for (int row = trade; row < kRows; row += kTrades)
        keys_[row] = keys.load_if(row * kLanes < count - column, first + column, row * kLanes);
    }
  }

  // Of two halves of the lane's keys. The parity of a row's bits says which half it is in, so that both have their
  // share of the first rows, and of rows at any regular step.
  SEGSORT_DEVICE Row<Key, 2> minima() const {
    Quick least[2] = {keys_[0], keys_[1]};
#pragma unroll
    for (int row = 2; row < kRows; ++row) {
      const int half = (row ^ row >> 1 ^ row >> 2 ^ row >> 3 ^ row >> 4) & 1;
      least[half] = least[half].earlier(keys_[row]);
    }
    return {least[0].key(), least[1].key()};
  }

  // These give a bit for each row.

  SEGSORT_DEVICE u32 may_reach(Key bound) const {
    return rows_where([quick_bound = Quick::of(bound)](Quick key) { return key.may_reach(quick_bound); });
  }
  SEGSORT_DEVICE u32 below(Key bound) const {
    return rows_where([&](Quick key) { return key.key() < bound; });
  }
  SEGSORT_DEVICE u32 equal(Key bound) const {
    return rows_where([&](Quick key) { return key.key() == bound; });
  }

 private:
  template <class Holds>
  SEGSORT_DEVICE u32 rows_where(Holds holds) const {
    u32 bits = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) simt::add_if(holds(keys_[row]), bits, 1U << row);
    return bits;
  }

  Quick keys_[kRows];
};

}  // namespace segsort
