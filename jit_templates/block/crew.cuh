// A crew is the blocks of a cluster, which share a piece of work and can reach each other's shared memory.
#pragma once

#include "block/team.cuh"
#include "thread/bits.cuh"

namespace segsort {

// The number of its blocks is a power of two.
template <int kThreads, int kMostBlocks>
struct Crew {
  static constexpr int kWarps = kThreads / kWarpSize;

  static SEGSORT_DEVICE int blocks() { return kMostBlocks > 1 ? simt::cluster_size() : 1; }
  static SEGSORT_DEVICE int rank() { return int(simt::block_index()) & (blocks() - 1); }
  static SEGSORT_DEVICE int thread() { return rank() * kThreads + simt::thread_index(); }
  static SEGSORT_DEVICE int threads() { return blocks() * kThreads; }

  // Among those of the grid.
  static SEGSORT_DEVICE u32 index() { return simt::block_index() >> lowest_bit(blocks()); }
  static SEGSORT_DEVICE u32 count() { return simt::block_count() >> lowest_bit(blocks()); }

  // A block may end only after a barrier that follows the others' last use of its shared memory.
  static SEGSORT_DEVICE void sync() { blocks() == 1 ? sync_block<kThreads>() : simt::sync_cluster(); }

  // For a whole warp: each lane joins some of what all warps have posted, starting with `none`.
  template <class T>
  static SEGSORT_DEVICE T share_of_posts(T (&posts)[kWarps], T none, auto join) {
    T own = none;
#pragma unroll
    for (int first = 0; first < kMostBlocks * kWarps; first += kWarpSize) {
      const int warp = first + lane_index();
      if (warp < blocks() * kWarps) own = join(own, *simt::in_block(warp / kWarps, posts + warp % kWarps));
    }
    return own;
  }
};

}  // namespace segsort
