// All that the kernels ask of the machine. The GPU and the simulator each have a version.
// Every lane of a warp takes part in every warp-wide call.
#pragma once

#ifdef __CUDACC__
#include "simt/cuda.cuh"
#else
#include "simt/sim.cuh"
#endif

namespace segsort {

template <class T>
SEGSORT_DEVICE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
SEGSORT_DEVICE T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
SEGSORT_DEVICE T clamp(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

// The number of bits needed to write the value: 0 for 0.
template <class T>
SEGSORT_DEVICE int bit_width(T value) {
  if constexpr (sizeof(T) <= 4) {
    return 32 - simt::leading_zeros(u32(value));
  } else {
    using Half = Unsigned<sizeof(T) / 2>;
    constexpr int kHalfBits = 8 * sizeof(Half);
    const Half upper = Half(value >> kHalfBits);
    return upper != 0 ? kHalfBits + bit_width(upper) : bit_width(Half(value));
  }
}

template <class T>
struct Words32 {
  u32 at[sizeof(T) / 4];
};

// simt::set_if() for any number of words.
template <class T>
SEGSORT_DEVICE void set_if(bool condition, T& target, const T& value) {
  auto words = simt::bit_cast<Words32<T>>(target);
#pragma unroll
  for (int i = 0; i < int(sizeof(T) / 4); ++i)
    simt::set_if(condition, words.at[i], simt::bit_cast<Words32<T>>(value).at[i]);
  target = simt::bit_cast<T>(words);
}

// From none to all 32.
SEGSORT_DEVICE u32 low_bits(int count) { return u32((u64{1} << count) - 1); }

SEGSORT_DEVICE int lowest_bit(u32 mask) { return bit_width(mask & -mask) - 1; }

}  // namespace segsort
