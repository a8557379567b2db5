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

template <class T, int kCount, int kStride>
SEGSORT_DEVICE T least_in(const Row<T, kCount, kStride>& row) {
  T least = row[0];
#pragma unroll
  for (int i = 1; i < kCount; ++i) least = lesser(least, row[i]);
  return least;
}

template <class T, int kCount, int kStride>
SEGSORT_DEVICE T greatest_in(const Row<T, kCount, kStride>& row) {
  T greatest = row[0];
#pragma unroll
  for (int i = 1; i < kCount; ++i) greatest = greater(greatest, row[i]);
  return greatest;
}

}  // namespace segsort
