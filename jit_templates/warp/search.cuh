// A search by a whole warp, which narrows the range 32 times with each round of reads.
#pragma once

#include "warp/collectives.cuh"

namespace segsort {

// The first index in [low, high) where the predicate holds, which it does from there on, or `high`.
template <class Predicate>
SEGSORT_DEVICE i64 warp_first_true(int lane, i64 low, i64 high, Predicate holds) {
  while (low < high) {
    const i64 step = ceil_div<i64>(high - low, kWarpSize);
    const i64 probe = low + (lane + 1) * step - 1;
    const int first = lowest_bit(simt::ballot(probe >= high || holds(probe)));
    if (first < 0) return high;
    high = lesser(high, low + (first + 1) * step - 1);
    low += first * step;
  }
  return high;
}

}  // namespace segsort
