// What the segments alone say of a tile of the sorted copy: where its items lie, which are null, and which have no key
// before them to be compared with.
#pragma once

#include "io/validity.cuh"
#include "passes/pack/packed.cuh"

namespace segsort::ties {

// The offsets of a sorted segment that hold keys, and not nulls.
template <class Job>
SEGSORT_DEVICE Bounds<i64> keys_of(const Job& job, const Segment& segment) {
  using Nulls = typename Job::Order::Nulls;
  const i64 nulls = Nulls::kExist ? counted_nulls(job.args(), segment.index, segment.length) : 0;
  const i64 first = first_key<Nulls>(job.args().sense, nulls);
  return {first, first + segment.length - nulls};
}

template <class Job>
class Marks {
  static constexpr bool kHasNulls = Job::Order::Nulls::kExist;
  static constexpr int kRows = pack::Packed<Job>::kTileItems / kWarpSize;

 public:
  // A bit for each slot, in rows of 32.
  struct alignas(16) Storage {
    u32 firsts[kRows];  // of a segment's keys, or of its nulls
    u32 nulls[kHasNulls ? kRows : 1];
  };

  // Holds two barriers.
  SEGSORT_DEVICE Marks(const Job& job, const Team& team, const pack::Tile<Job>& tile, Storage& storage)
      : tile_(tile), storage_(storage) {
    if (const int row = team.thread(); row < kRows) {
      storage.firsts[row] = 0;
      if constexpr (kHasNulls) storage.nulls[row] = 0;
    }
    team.sync();
    Bounds<u64> slot_zero{~u64{0}, 0};
    tile.for_each_segment(team, [&](const Segment& segment, i64 start) {
      mark(job, segment, start);
      const auto index = u64(segment.begin - start);
      slot_zero = {lesser(slot_zero.low, index), greater(slot_zero.high, index)};
    });
    if constexpr (Job::Segments::kHaveOneLength) {
      team.sync();
    } else {
      slot_zero = team.combine(slot_zero);
      slot_zero_ = i64(slot_zero.low);
      is_dense_ = simt::uniform(slot_zero.low == slot_zero.high ? 1 : 0) != 0;
    }
  }

  SEGSORT_DEVICE u32 firsts_in(int row) const { return storage_.firsts[row]; }
  SEGSORT_DEVICE u32 nulls_in(int row) const { return kHasNulls ? storage_.nulls[row] : 0; }

  // Whether the tile's items, and any in the line just before it, lie side by side in the arrays.
  SEGSORT_DEVICE bool is_dense() const { return is_dense_; }
  SEGSORT_DEVICE i64 index_of_slot_zero() const { return slot_zero_; }

  SEGSORT_DEVICE i64 index_of(int slot) const { return is_dense_ ? slot_zero_ + slot : tile_.item_in(slot).index(); }

 private:
  SEGSORT_DEVICE void mark(const Job& job, const Segment& segment, i64 start) const {
    const auto mark_first = [&](i64 slot) {
      if (u64(slot) < u64(tile_.length)) simt::atomic_or(&storage_.firsts[slot / kWarpSize], 1U << slot % kWarpSize);
    };
    mark_first(start);
    if constexpr (kHasNulls) {
      const Bounds<i64> keys = keys_of(job, segment);
      const Bounds<i64> nulls = keys.low > 0 ? Bounds<i64>{0, keys.low} : Bounds<i64>{keys.high, segment.length};
      mark_first(start + (keys.low > 0 ? keys.low : keys.high));
      const int begin = int(clamp<i64>(start + nulls.low, 0, tile_.length));
      const int end = int(clamp<i64>(start + nulls.high, 0, tile_.length));
#pragma unroll 1
      for (int first = begin & -kWarpSize; first < end; first += kWarpSize) {
        simt::atomic_or(&storage_.nulls[first / kWarpSize],
                        low_bits(lesser(end - first, kWarpSize)) & ~low_bits(greater(begin - first, 0)));
      }
    }
  }

  const pack::Tile<Job>& tile_;
  Storage& storage_;
  bool is_dense_ = true;
  i64 slot_zero_ = tile_.first;
};

}  // namespace segsort::ties
