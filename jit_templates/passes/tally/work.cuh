// Finds a chunk by its number among those of all segments.
#pragma once

#include "grid/chunks.cuh"
#include "passes/tally/tables.h"

namespace segsort::tally {

template <class Job>
struct Work {
  static constexpr bool kIsListed = !Job::Segments::kHaveOneLength || Job::kTraits.refills();

  u32 segment;  // among the tallies
  i64 segment_begin;
  u32 first_chunk;  // of the segment
  int chunks;
  int index;   // among those
  i64 offset;  // in the segment
  int length;

  static SEGSORT_DEVICE u32 count(const Job& job) {
    return u32(kIsListed ? job.params.tally.counters->chunks : job.args().segments.count * chunks_of_row(job));
  }

  static SEGSORT_DEVICE Work numbered(const Job& job, u32 number) {
    const Tables& tables = job.params.tally;
    const u32 segment = kIsListed ? simt::global(tables.tally_of_chunk)[number] : number / chunks_of_row(job);
    const i64 row = job.args().segments.longest;
    const Tally tally = kIsListed
                            ? simt::global(tables.tallies)[segment]
                            : Tally{segment * row, row, {0, u16(chunks_of_row(job)), segment * chunks_of_row(job)}};
    const auto index = int(number - tally.chunks.first);
    const i64 offset = i64{index} << tables.chunk_bits;
    return {segment,
            tally.begin,
            tally.chunks.first,
            tally.chunks.count,
            index,
            offset,
            int(lesser(tally.items - offset, i64{1} << tables.chunk_bits))};
  }

 private:
  static SEGSORT_DEVICE u32 chunks_of_row(const Job& job) {
    return u32((job.args().segments.longest - 1) >> job.params.tally.chunk_bits) + 1;
  }
};

}  // namespace segsort::tally
