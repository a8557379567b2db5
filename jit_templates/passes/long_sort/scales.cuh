// A scale puts the keys of a range into buckets, in their order, and about as many in each. Samples that
// differ are never all in one, so every round makes progress. It has:
//   kFewestBuckets, kMostBuckets
//   Storage                                    a Sample, and what else a team needs to make the scale
//   make(job, team, storage, buckets)          for a team, after a barrier. Returns a Verdict
//   find_buckets(order, keys, buckets, found)  for the keys of a thread's stripe, as tile_order.cuh gives them
#pragma once

#include "passes/long_sort/comparator_scale.cuh"
#include "passes/long_sort/intake.cuh"
#include "passes/long_sort/radix_scale.cuh"

namespace segsort::long_sort {

template <class Job>
using Scale = Choose<!Job::Order::kHasRadixKeys, ComparatorScale<Job>,
                     Choose<Job::kTraits.scalar_size == 1, ByteScale<Job>, RadixScale<Job>>>;

// Of the scale that a tile copies. Wide splitters stay in global memory.
template <class Job>
constexpr int words_on_chip() {
  return Job::Order::kHasRadixKeys || Job::Key::kIsNarrow ? sizeof(Scale<Job>) / 4 : 0;
}

template <class Job>
SEGSORT_DEVICE Scale<Job>& scale_of(const RoundView<Job>& round, u32 range) {
  static_assert(sizeof(Scale<Job>) <= scale_bytes(Job::kTraits));
  return simt::global(static_cast<Scale<Job>*>(round.tables().scales))[range];
}

}  // namespace segsort::long_sort
