// Lists a long segment for the filter.
#pragma once

#include "grid/chunks.cuh"
#include "io/segments.cuh"
#include "passes/filter/threshold.cuh"
#include "policy.h"

namespace segsort::filter {

// passes/plan/kernel.cuh says what an intake is. Next takes what passes the filter, if that is still too long.
// Otherwise takes the segments of a dispatch in which the filter would drop too little.
template <class NextIntake, class Otherwise>
struct Intake {
  using Next = NextIntake;
  static constexpr bool kListsPiecesFromSpare = true;
  static constexpr bool kListsPiecesToSpare = Otherwise::kListsPiecesToSpare;

  template <class Job>
  static SEGSORT_DEVICE void add_segments(const Job& job, int lane, const Segment& segment, bool is_long) {
    if (Job::kTraits.may_skip_filter() && !job.params.filter.active)
      return Otherwise::add(job, lane, part_of(job, segment), kInput, is_long);
    if (!is_long) return;
    constexpr ChunkPolicy kChunks = Job::kPolicy.chunks;
    Counters& counters = *job.params.filter.counters;
    const int chunk_bits = chunk_bits_for(job.args().num_items, kChunks.most, kChunks.shortest_bits);
    // Member by member, since a whole struct with padding would be stored a byte at a time.
    SieveOf<Job>& sieve = sieves_of(job)[simt::atomic_add(&counters.sieves, u64{1})];
    const u64 first_mark_row = simt::atomic_add(&counters.mark_rows, ceil_div<u64>(segment.length, kWarpSize));
    sieve.chunks = number_chunks(segment.length, chunk_bits, &counters.chunks);
    sieve.first_mark_row = first_mark_row;
    sieve.low = 0;
    sieve.high = ThresholdOf<Job>::kNone;
    sieve.part = part_of(job, segment);
    sieve.segment = segment.index;
    sieve.settled = false;
  }
};

}  // namespace segsort::filter
