// A bucket of a coarse range has a strip in each of its tiles. A team measures it, and then finds places in it.
//
// It is cut into chunks by weight, which is a strip's length but no less than least_weight(), and 1 for an empty one.
// That keeps a chunk's strips few, and their tiles near each other.
#pragma once

#include "block/team.cuh"
#include "passes/long_sort/policy.h"
#include "passes/long_sort/tables.h"
#include "thread/row.cuh"
#include "thread/search.cuh"

namespace segsort::long_sort {

template <Policy kPolicy>
class CoarseBucket {
  static constexpr int kPerThread = 2;
  static constexpr int kStretches = kPerThread * kPolicy.cut_warps * kWarpSize;

 public:
  enum Measure { kItems, kWeight, kLowerItems, kMeasures };  // the last are those of all buckets before this one

  // For each stretch of tiles, the sums over those before it.
  struct Storage {
    i64 before[kLowerItems][kStretches];
  };

  struct Sizes {
    i64 of[kMeasures];
  };

  struct Spot {
    i64 offset;  // in the bucket
    u32 tile;
    u32 in_strip;
    u32 in_tile;
  };

  SEGSORT_DEVICE CoarseBucket(const u16* starts, u32 tiles, Storage& storage)
      : starts_(starts),
        tiles_(tiles),
        stretch_(round_up<u32>(ceil_div<u32>(tiles, kStretches), kTilesAtOnce)),
        storage_(storage) {}

  // Ends with a barrier.
  SEGSORT_DEVICE Sizes measure(const Team& team) const {
    Sizes own[kPerThread] = {};
#pragma unroll
    for (int part = 0; part < kPerThread; ++part) {
      const u32 first = (team.thread() * kPerThread + part) * stretch_;
#pragma unroll 2
      for (u32 tile = first; tile < lesser(first + stretch_, tiles_); tile += kTilesAtOnce) {
        u32 sums[kMeasures] = {};
        for_each_strip(tile, [&](u32 /*tile*/, const u32(&sizes)[kMeasures]) {
          for (int measure = 0; measure < kMeasures; ++measure) sums[measure] += sizes[measure];
        });
        for (int measure = 0; measure < kMeasures; ++measure) own[part].of[measure] += sums[measure];
      }
    }
    Sizes totals{};
#pragma unroll
    for (int measure = 0; measure < kMeasures; ++measure) {
      const Sums<u64> sums = team.sums(u64(own[0].of[measure] + own[1].of[measure]));
      totals.of[measure] = i64(sums.total);
      if (measure != kLowerItems) {
        storage_.before[measure][kPerThread * team.thread()] = i64(sums.before);
        storage_.before[measure][kPerThread * team.thread() + 1] = i64(sums.before) + own[0].of[measure];
      }
      team.sync();
    }
    return totals;
  }

  // For one thread.
  SEGSORT_DEVICE Spot find(i64 offset) const {
    const int stretch = first_true(1, kStretches, [&](int i) { return storage_.before[kItems][i] > offset; }) - 1;
    i64 left = offset - storage_.before[kItems][stretch];
    Spot spot{offset};
#pragma unroll 1
    for (u32 first = stretch * stretch_; left >= 0; first += kTilesAtOnce) {
      for_each_strip(first, [&](u32 tile, const u32(&sizes)[kMeasures]) {
        if (left >= 0) spot = {offset, tile, u32(left), sizes[kLowerItems] + u32(left)};
        left -= sizes[kItems];
      });
    }
    return spot;
  }

  // Some thread calls visit(i, spot) where the weight reaches i steps, or at the next strip that has items.
  template <class Visit>
  SEGSORT_DEVICE void cut(const Team& team, int step, i64 length, Visit visit) const {
    const u32 first = team.thread() * kPerThread * stretch_;
    const i64 weight = storage_.before[kWeight][team.thread() * kPerThread];
    i64 offset = storage_.before[kItems][team.thread() * kPerThread];
    auto index = u32(ceil_div<i64>(weight, step));
    auto ahead = int(i64{index} * step - weight);
#pragma unroll 1
    for (u32 some = first; some < lesser(first + kPerThread * stretch_, tiles_); some += kTilesAtOnce) {
      for_each_strip(some, [&](u32 tile, const u32(&sizes)[kMeasures]) {
#pragma unroll 1
        for (; sizes[kItems] > 0 && ahead < int(sizes[kWeight]); ahead += step) {
          const u32 passed = clamp<int>(ahead, 0, sizes[kItems]);
          visit(index++, Spot{offset + passed, tile, passed});
        }
        ahead -= int(sizes[kWeight]);
        offset += sizes[kItems];
      });
    }
    for (; ahead < 0; ahead += step) visit(index++, offset < length ? find(offset) : Spot{length, tiles_ - 1});
  }

 private:
  static SEGSORT_DEVICE u32 weight_of(u32 items) { return items > 0 ? greater<u32>(items, kPolicy.least_weight()) : 1; }

  // Of kTilesAtOnce tiles.
  template <class Visit>
  SEGSORT_DEVICE void for_each_strip(u32 first, Visit visit) const {
    const auto starts = Row<u16, kTilesAtOnce>::load(starts_ + first);
    const auto ends = Row<u16, kTilesAtOnce>::load(starts_ + row_of_tiles(tiles_) + first);
#pragma unroll
    for (u32 i = 0; i < kTilesAtOnce; ++i) {
      const u32 length = ends[i] - starts[i];
      visit(first + i, {length, first + i < tiles_ ? weight_of(length) : 0, starts[i]});
    }
  }

  const u16* starts_;
  u32 tiles_;
  u32 stretch_;  // in tiles
  Storage& storage_;
};

}  // namespace segsort::long_sort
