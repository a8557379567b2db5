// Prefix sums over the chunks of an array, as a Fenwick tree in global memory. Blocks add their chunks' counts in any
// order. Once all have, each finds the sum of those before its own in a few reads, with no scan in between.
#pragma once

#include "block/team.cuh"

namespace segsort {

// The trees of several counters lie side by side: a row of 2^width_bits nodes for each chunk.
template <int kReadsInFlight>
class CountTree {
 public:
  SEGSORT_DEVICE CountTree(u64* rows, int chunks, int width_bits, int counter)
      : column_(rows + counter), width_bits_(width_bits), chunks_(chunks) {}

  SEGSORT_DEVICE void add(int chunk, u64 count) const {
    for (int node = chunk + 1; node <= chunks_; node += node & -node) simt::atomic_add(at(node), count);
  }

  SEGSORT_DEVICE u64 before(int chunk) const {
    u64 sum = 0;
    for (int node = chunk; node > 0;) {
      u64 counts[kReadsInFlight];
#pragma unroll
      for (u64& count : counts) {
        count = simt::load_if(node > 0, at(node), u64{0});
        node &= node - 1;
      }
#pragma unroll
      for (const u64 count : counts) sum += count;
    }
    return sum;
  }

 private:
  SEGSORT_DEVICE u64* at(int node) const { return column_ + (node - 1) * (1 << width_bits_); }

  u64* column_;
  int width_bits_;
  int chunks_;
};

// Trees start as zeros.
SEGSORT_DEVICE void zero_counts(const Team& team, u64* nodes, int count) {
  for (int i = team.thread(); i < count; i += team.threads()) nodes[i] = 0;
}

}  // namespace segsort
