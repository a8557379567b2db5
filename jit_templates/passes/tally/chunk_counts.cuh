// The counts of a segment's chunks, and where it has many, their sums in batches. From those a block finds how many
// items of each digit come before its own chunk in a few dozen reads, and nothing has to start as zeros.
#pragma once

#include "block/team.cuh"
#include "passes/tally/tables.h"

namespace segsort::tally {

template <int kRow, int kInFlight>
class ChunkCounts {
 public:
  SEGSORT_DEVICE ChunkCounts(const Tables& tables, const auto& work)
      : batch_(work.index / kChunksPerSum),
        own_(work.index % kChunksPerSum),
        chunks_(work.chunks),
        counts_(simt::global(tables.counts) + u64{work.first_chunk + work.index - own_} * kRow),
        sums_(simt::global(tables.sums) + u64{work.first_chunk / kChunksPerSum + work.segment} * kRow) {}

  // Each of these needs the one before from all chunks.

  SEGSORT_DEVICE void set(int digit, u32 count) const { counts_[own_ * kRow + digit] = count; }

  SEGSORT_DEVICE void sum(int digit) const {
    if (own_ > 0) return;
    const int in_batch = lesser(chunks_ - batch_ * kChunksPerSum, kChunksPerSum);
    sums_[batch_ * kRow + digit] = sums_of(counts_ + digit, 0, in_batch).total;
  }

  SEGSORT_DEVICE Sums<u64> of_chunks(int digit) const {
    const bool has_sums = chunks_ > kChunksPerSum;
    const Sums<u64> near = sums_of(counts_ + digit, own_, has_sums ? own_ : chunks_);
    if (!has_sums) return near;
    const Sums<u64> far = sums_of(sums_ + digit, batch_, ceil_div(chunks_, kChunksPerSum));
    return {far.before + near.before, far.total};
  }

 private:
  // Of so many rows, and of those before its own.
  template <class Count>
  static SEGSORT_DEVICE Sums<u64> sums_of(const Count* column, int own, int rows) {
    Sums<u64> sums{};
#pragma unroll 1
    for (int first = 0; first < rows; first += kInFlight) {
      Count counts[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i)
        counts[i] = simt::load_if(first + i < rows, column + (first + i) * kRow, Count{0});
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        sums.total += counts[i];
        if (first + i < own) sums.before = sums.total;
      }
    }
    return sums;
  }

  int batch_;
  int own_;  // among the batch's chunks
  int chunks_;
  u32* counts_;  // of the batch
  u64* sums_;
};

}  // namespace segsort::tally
