// Loops with all threads of a grid.
#pragma once

#include "warp/collectives.cuh"

namespace segsort {

// Calls visit(i) once for each i below `count`.
template <int kThreads, class Visit>
SEGSORT_DEVICE void for_each_index(i64 count, Visit visit) {
  for (i64 i = i64{simt::block_index()} * kThreads + simt::thread_index(); i < count;
       i += i64{simt::block_count()} * kThreads)
    visit(i);
}

// The same with whole warps, so that lanes may vote: visit(i, whether it is below `count`).
template <int kThreads, class Visit>
SEGSORT_DEVICE void for_each_index_in_warps(i64 count, Visit visit) {
  for (i64 first = i64{simt::block_index()} * kThreads + i64{simt::warp_index()} * kWarpSize; first < count;
       first += i64{simt::block_count()} * kThreads)
    visit(first + lane_index(), first + lane_index() < count);
}

}  // namespace segsort
