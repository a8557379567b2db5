// Interpolation, with the same bits on every machine.
#pragma once

#include "description.h"
#include "simt/scalar.h"

namespace segsort::quantiles {

SEGSORT_DEVICE bool is_finite(f64 number) {
  constexpr f64 kGreatest = 0x1.fffffffffffffp1023;
  return number >= -kGreatest && number <= kGreatest;
}

// From the nearer end, as NumPy does, so that the result never passes the other. If their distance is not finite, each
// is weighed by itself.
SEGSORT_DEVICE f64 interpolate(f64 low, f64 high, f64 weight) {
  if (low == high) return low;
  const f64 distance = high - low;
  if (!is_finite(distance)) return simt::multiply(low, 1 - weight) + simt::multiply(high, weight);
  return weight < 0.5 ? low + simt::multiply(distance, weight) : high - simt::multiply(distance, 1 - weight);
}

// Likewise, by whole steps. The least number is a time's NaN.
SEGSORT_DEVICE i64 interpolate_times(i64 low, i64 high, f64 weight) {
  constexpr auto kNan = i64(u64{1} << 63);
  if (low == kNan || high == kNan) return kNan;
  const i64 near = weight < 0.5 ? low : high;
  const i64 far = weight < 0.5 ? high : low;
  const auto step =
      u64(simt::multiply(f64(u64(greater(low, high)) - u64(lesser(low, high))), lesser(weight, 1 - weight)));
  return i64(near < far ? u64(near) + step : u64(near) - step);
}

// To the type of the second argument. Arithmetic gives other NaNs on other machines, so all become the same one.
SEGSORT_DEVICE f32 rounded(f64 exact, f32 /*type*/) {
  return exact == exact ? f32(exact) : simt::bit_cast<f32>(0x7fc00000);
}
SEGSORT_DEVICE f64 rounded(f64 exact, f64 /*type*/) {
  return exact == exact ? exact : simt::bit_cast<f64>(0x7ff8ULL << 48);
}

// With its exponent scaled to the narrow one's bias, an f32 has the half float in its upper bits.
template <int kMantissa>
SEGSORT_DEVICE HalfFloat<kMantissa> rounded(f64 exact, HalfFloat<kMantissa> /*type*/) {
  constexpr int kDropped = 23 - kMantissa;
  constexpr u32 kInfinity = 0x7fffU >> kMantissa << kMantissa;
  if (exact != exact) return {u16(kInfinity | 1U << (kMantissa - 1))};
  const u32 bits = simt::bit_cast<u32>(f32(kMantissa == 10 ? simt::multiply(exact, 0x1p-112) : exact));
  const u32 magnitude = bits & 0x7fffffff;
  const u32 nearest_even = (magnitude + (1U << (kDropped - 1)) - 1 + (magnitude >> kDropped & 1)) >> kDropped;
  return {u16((bits >> 31 << 15) | lesser(nearest_even, kInfinity))};
}

}  // namespace segsort::quantiles
