// Lets the blocks of a grid wait for each other, though not all may fit on the GPU at once. One thread acts for each.
#pragma once

#include "grid/state.h"
#include "simt/simt.cuh"

namespace segsort {

SEGSORT_DEVICE void announce_start(RendezvousState& state) { simt::atomic_add(&state.started, u64{1}); }

// Call after a barrier that ends the block's work. Returns whether the block may wait for the others: not if, after so
// many looks, some have yet to start, since they may need its room. So the last block to start always may.
SEGSORT_DEVICE bool arrive(RendezvousState& state, int most_looks) {
  simt::fence();
  simt::atomic_add(&state.arrived, u64{1});
  for (int looks = 0; simt::load_relaxed(&state.started) < simt::block_count(); simt::pause()) {
    if (++looks == most_looks) return false;
  }
  return true;
}

SEGSORT_DEVICE void await_all(RendezvousState& state) {
  while (simt::load_relaxed(&state.arrived) < simt::block_count()) simt::pause();
  simt::fence();
}

}  // namespace segsort
