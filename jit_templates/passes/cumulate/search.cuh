// Finds a weighted quantile among the running sums.
#pragma once

#include "passes/cumulate/tables.h"
#include "passes/cumulate/weights.h"
#include "passes/pack/packed.cuh"

namespace segsort::cumulate {

// The first of a sorted segment's keys at which their weight reaches the fraction, or -1 if it has none.
template <class Job>
SEGSORT_DEVICE i64 rank_by_weight(const Job& job, const Segment& segment, i64 keys, f64 fraction) {
  const Tables& tables = job.params.cumulate;
  const pack::Packed<Job> packed(job);
  if (keys == 0 || packed.tiles() == 0) return -1;
  const Units units(tables.greatest[segment.index], keys);
  if (!units.are_sound()) return -1;
  const i64 start = packed.start_of(segment.index);
  const auto through = [&](i64 rank) {
    const i64 position = start + rank;
    return position < 0 ? 0 : tables.before_tiles[position / packed.kTileItems] + tables.through[position];
  };
  const u64 before = through(-1);
  const u64 target = units.share_of(through(keys - 1) - before, fraction);
  return first_true<i64>(0, keys - 1, [&](i64 rank) { return through(rank) - before >= target; });
}

}  // namespace segsort::cumulate
