// A thread's consecutive elements of a tile, in registers.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

// Rows start at multiples of kStride elements. Knowing that alignment lets them move in the widest accesses.
template <class T, int kCount, int kStride = kCount>
struct alignas(sizeof(T) * kStride % 16 == 0 ? 16 : alignof(T)) Row {
  T at[kCount];

  static SEGSORT_DEVICE Row load(const T* source) { return *reinterpret_cast<const Row*>(source); }
  SEGSORT_DEVICE void store(T* target) const { *reinterpret_cast<Row*>(target) = *this; }

  SEGSORT_DEVICE T& operator[](int index) { return at[index]; }
  SEGSORT_DEVICE const T& operator[](int index) const { return at[index]; }
};

}  // namespace segsort
