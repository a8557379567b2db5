// Distances between radix keys, as floats. Those of 128 bits are scaled, to stay in range.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

template <class Key>
struct Distance {
  static constexpr float kOne = sizeof(Key) == 16 ? 0x1p-32F : 1;
  static constexpr int kFractionBits = 23;  // of what octaves() returns

  static SEGSORT_DEVICE float of(Key steps) {
    if constexpr (sizeof(Key) == 16) {
      if (steps >> 96 != 0) return float(u64(steps >> 64)) * 0x1p32F;
      return steps >> 64 != 0 ? float(u64(steps >> 32)) : float(u64(steps)) * kOne;
    } else {
      return float(steps);
    }
  }

  // About log2(1 + distance / unit), in fixed point. It never falls as the distance grows.
  static SEGSORT_DEVICE u32 octaves(float distance, float unit) {
    return simt::bit_cast<u32>(distance + unit) - simt::bit_cast<u32>(unit);
  }
};

}  // namespace segsort
