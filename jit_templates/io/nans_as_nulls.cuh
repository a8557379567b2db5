// The validity of keys whose NaNs are to be left out: a key is null if a mask says so, or if it is a NaN.
#pragma once

#include "io/mover.cuh"
#include "io/source.cuh"
#include "io/validity.cuh"

namespace segsort {

// The Encoding gives NaNs the greatest radix key.
template <class Keys, class Segments, class Encoding>
struct NansAsNulls : InputMasks {
  template <int kMost>
  SEGSORT_DEVICE u32 null_bits(i64 first, int count) const {
    const BasicSource<Keys, Keys, false, NoValidity> source{args, kInput, 0, Segments{args}.row_of(first)};
    const auto cells = Mover(source.keys()).template load_row<kMost>(first, low_bits(clamp(count, 0, kMost)));
    u32 nans = 0;
#pragma unroll
    for (int i = 0; i < kMost; ++i)
      nans |= encoding_for<Encoding>(args.sense).encode(cells[i]) == Encoding::kGreatest ? 1U << i : 0;
    return nans | InputMasks::null_bits<kMost>(first, count);
  }
};

}  // namespace segsort
