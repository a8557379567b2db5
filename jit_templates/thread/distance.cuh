// Distances between radix keys, as floats. Those of 128 bits are scaled, to stay in range.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

template <class Key>
struct Distance {
  static constexpr float kOne = sizeof(Key) == 16 ? 0x1p-32F : 1;

  static SEGSORT_DEVICE float of(Key steps) {
    if constexpr (sizeof(Key) == 16) {
      if (steps >> 96 != 0) return float(u64(steps >> 64)) * 0x1p32F;
      return steps >> 64 != 0 ? float(u64(steps >> 32)) : float(u64(steps)) * kOne;
    } else {
      return float(steps);
    }
  }
};

}  // namespace segsort
