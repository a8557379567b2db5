// Which bits of a key, or of its projection, are its scalar: the built-in value that it is ordered by.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

template <int kSize>
struct AllBits {
  using Whole = Unsigned<kSize>;
  static constexpr bool kAreAll = true;

  static SEGSORT_DEVICE Whole of(Whole whole) { return whole; }
};

// kCount bits from bit kFirst of an integer, after its sign bit, if any, is flipped. They count as unsigned.
template <int kSize, bool kSigned, int kFirst, int kCount>
struct BitRange {
  using Whole = Unsigned<kSize>;
  static constexpr bool kAreAll = false;

  static SEGSORT_DEVICE Whole of(Whole whole) {
    if constexpr (kCount == 0) return 0;
    constexpr int kWholeBits = 8 * kSize;
    whole ^= Whole{kSigned} << (kWholeBits - 1);
    // Up to drop the bits above the range, then down to drop those below it.
    constexpr int kAbove = (kWholeBits - kFirst - kCount) % kWholeBits;
    return Whole(whole << kAbove) >> (kWholeBits - kCount) % kWholeBits;
  }
};

}  // namespace segsort
