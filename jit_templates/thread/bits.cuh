// Bit counts and masks, and selects of values that are wider than a register.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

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

// The least power of two that is at least `count`, as its log.
template <class T>
SEGSORT_DEVICE int ceil_log2(T count) {
  return bit_width(Unsigned<sizeof(T)>(count - 1));
}

// A mask of the lowest `count` bits, from none to all 32.
SEGSORT_DEVICE u32 low_bits(int count) { return u32((u64{1} << count) - 1); }

// The index of the lowest set bit, or -1.
SEGSORT_DEVICE int lowest_bit(u32 mask) { return bit_width(mask & -mask) - 1; }

// simt::set_if() for any number of registers.
template <class T>
SEGSORT_DEVICE void set_if(bool condition, T& target, const T& value) {
  auto parts = simt::bit_cast<Registers<T>>(target);
#pragma unroll
  for (int i = 0; i < int(sizeof(T) / 4); ++i)
    simt::set_if(condition, parts.at[i], simt::bit_cast<Registers<T>>(value).at[i]);
  target = simt::bit_cast<T>(parts);
}

template <class T>
SEGSORT_DEVICE void swap_if(bool condition, T& a, T& b) {
  const T first = a;
  a = condition ? b : a;
  set_if(condition, b, first);
}

}  // namespace segsort
