// A crew is the blocks of a cluster, which share a piece of work and can read each other's shared memory.
#pragma once

#include "block/team.cuh"
#include "thread/bits.cuh"

namespace segsort {

// The number of its blocks is a power of two.
template <int kThreads, int kMostBlocks>
struct Crew {
  static constexpr int kWarps = kThreads / kWarpSize;

  static SEGSORT_DEVICE int blocks() { return kMostBlocks > 1 ? simt::cluster_size() : 1; }
  static SEGSORT_DEVICE int block_bits() { return bit_width(blocks()) - 1; }
  static SEGSORT_DEVICE int rank() { return int(simt::block_index()) & (blocks() - 1); }
  static SEGSORT_DEVICE int thread() { return rank() * kThreads + simt::thread_index(); }

  // Among those of the grid.
  static SEGSORT_DEVICE u32 index() { return simt::block_index() >> block_bits(); }
  static SEGSORT_DEVICE u32 count() { return simt::block_count() >> block_bits(); }

  // A block may end only after a barrier that follows the others' last use of its shared memory.
  static SEGSORT_DEVICE void sync() { blocks() == 1 ? sync_block<kThreads>() : simt::sync_cluster(); }

  // For teams that are at different places in the code: a barrier of their block, and one of the crew.
  static SEGSORT_DEVICE void meet_in_block(const Team& team) { team.meet_others<0>(kThreads); }
  static SEGSORT_DEVICE void meet(const Team& team) { blocks() == 1 ? meet_in_block(team) : simt::sync_cluster(); }

  static constexpr int kTurns = ceil_div(kMostBlocks * kWarps, kWarpSize);

  // For a whole warp: each lane calls visit(turn, post) for some of what all warps have posted.
  template <class T>
  static SEGSORT_DEVICE void visit_posts(T (&posts)[kWarps], auto visit) {
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      const int warp = turn * kWarpSize + lane_index();
      if (warp < blocks() * kWarps) visit(turn, T(*simt::in_block(warp / kWarps, posts + warp % kWarps)));
    }
  }

  // A warp's reads of several blocks wait for each other. So of a block's first kReaders threads, neighbours read one.
  template <int kReaders>
  struct Reader {
    int readers = kReaders >> block_bits();  // of each block
    int block = simt::thread_index() * blocks() / kReaders;
    int index = simt::thread_index() - block * readers;  // among those

    template <class T>
    SEGSORT_DEVICE const T* there(T* own) const {
      return simt::in_block(block, own);
    }
  };
};

}  // namespace segsort
