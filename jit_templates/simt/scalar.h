// The part of simt that needs no other thread. Code that uses only this runs on the host too, with the same bits.
#pragma once

#ifdef __CUDACC__
#include "simt/cuda.cuh"
#else
#include "basics.h"

#define SEGSORT_DEVICE inline

#ifdef _MSC_VER
#include <cmath>
#define __builtin_fmaf std::fmaf
#endif

namespace segsort::simt {

// It must not be fused with an addition, so host compilers get -ffp-contract=off.
inline f64 multiply(f64 a, f64 b) { return a * b; }
inline float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float clamp_float(float value, float low, float high) { return value > low ? lesser(value, high) : low; }

template <class To, class From>
To bit_cast(From from) {
  return __builtin_bit_cast(To, from);
}

inline float half_to_float(u16 bits) {
  const u32 magnitude = bits & 0x7fffU;
  const float value = magnitude >= 0x7c00U ? bit_cast<float>(magnitude << 13 | 0x7f800000U)
                                           : bit_cast<float>(magnitude << 13) * 0x1p112F;
  return bits == magnitude ? value : -value;
}

}  // namespace segsort::simt
#endif
