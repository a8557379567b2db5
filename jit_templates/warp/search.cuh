// A search by a whole warp, which narrows the range 32 times with each round of reads.
#pragma once

#include "warp/collectives.cuh"

namespace segsort {

// The first index in [low, high) where the predicate holds, which it does from there on, or `high`.
template <class Index, class Predicate>
SEGSORT_DEVICE Index warp_first_true(int lane, Index low, Index high, Predicate holds) {
  while (low < high) {
    const auto step = ceil_div<Index>(high - low, kWarpSize);
    const Index probe = low + (lane + 1) * step - 1;
    const int first = lowest_bit(simt::ballot(probe >= high || holds(probe)));
    if (first < 0) return high;
    high = lesser(high, low + (first + 1) * step - 1);
    low += first * step;
  }
  return high;
}

}  // namespace segsort
