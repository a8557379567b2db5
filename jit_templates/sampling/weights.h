// A logit's weight is an integer in proportion to exp(logit / temperature). Sums of integers do not depend on their
// order, and a polynomial gives the same bits on every machine. So a row's results depend on nothing but the row.
#pragma once

#include "simt/scalar.h"

namespace segsort::sampling {

inline constexpr float kGreatestFloat = 0x1.fffffep127F;
inline constexpr i64 kLongestRow = i64{1} << 30;

SEGSORT_DEVICE float minus_infinity() { return simt::bit_cast<float>(0xff800000U); }

// An item as one number, which ascends along the stable descending sort: its logit above its position.
SEGSORT_DEVICE u32 key_of(float logit) {
  const u32 bits = simt::bit_cast<u32>(logit + 0.0F);  // so that both zeros are equal
  return bits ^ (~u32(i32(bits) >> 31) >> 1);
}
SEGSORT_DEVICE float logit_of(u32 key) { return simt::bit_cast<float>(key ^ (~u32(i32(key) >> 31) >> 1)); }
SEGSORT_DEVICE u64 word_of(float logit, u32 position) { return u64{key_of(logit)} << 32 | position; }
SEGSORT_DEVICE float logit_in(u64 word) { return logit_of(u32(word >> 32)); }

// No item with such a logit has a later one.
SEGSORT_DEVICE u64 last_word_of(float logit) { return word_of(logit, ~0U); }

// A weight is 2^(bits + logit * scale - octave), rounded down. The octave only shifts its digits, so a sum may start
// in a lower one, before the row's greatest logit is known.
class Weigher {
 public:
  static constexpr int kLeastOctave = -(1 << 21);

  Weigher() = default;
  SEGSORT_DEVICE Weigher(float scale, float inverse, int bits, int octave, float origin = 0)
      : scale_(scale),
        origin_(origin),
        lowest_(float(octave - 64) * inverse),
        highest_(float(octave + 1) * inverse),
        exponent_(u32(bits - octave) << 23) {}

  // Every logit weighs 1.
  static SEGSORT_DEVICE Weigher of_counts() { return {0, 0, 0, 0}; }

  // Far from zero a float has no digits for the fraction, so there logits count from the greatest.
  static SEGSORT_DEVICE bool is_far(int octave) { return octave <= kLeastOctave / 2 || octave >= -kLeastOctave / 2; }
  static SEGSORT_DEVICE Weigher of_row(float scale, i64 length, float top) {
    const int octave = octave_of(top, scale);
    if (is_far(octave)) return {scale, 1 / scale, bits_for(length), 0, lesser(top, kGreatestFloat)};
    return {scale, 1 / scale, bits_for(length), octave};
  }

  static SEGSORT_DEVICE int octave_of(float logit, float scale) {
    const float whole = simt::multiply_add(logit, scale, kRounder);
    return int(simt::clamp_float(whole, kRounder + kLeastOctave, kRounder - kLeastOctave) - kRounder);
  }

  // As many as let the sum of a row fit.
  static SEGSORT_DEVICE int bits_for(i64 length) {
    int bits = 42;
    while (length > i64{1} << (61 - bits)) --bits;
    return bits;
  }

  // Its weights are shifted right by so many bits.
  [[nodiscard]] SEGSORT_DEVICE Weigher in_units_of(int bits) const {
    Weigher coarser = *this;
    coarser.exponent_ -= u32(bits) << 23;
    return coarser;
  }

  // The polynomial is within 1e-7 of 2^fraction.
  SEGSORT_DEVICE u64 operator()(float logit) const {
    const float near = simt::clamp_float(logit - origin_, lowest_, highest_);
    const float whole = simt::multiply_add(near, scale_, kRounder);
    const float fraction = simt::multiply_add(near, scale_, kRounder - whole);
    float power = simt::multiply_add(fraction, 0x1.5bba14p-10F, 0x1.3cea88p-7F);
    power = simt::multiply_add(fraction, power, 0x1.c6b752p-5F);
    power = simt::multiply_add(fraction, power, 0x1.ebf9bcp-3F);
    power = simt::multiply_add(fraction, power, 0x1.62e42ap-1F);
    power = simt::multiply_add(fraction, power, 1);
    return u64(simt::bit_cast<float>(simt::bit_cast<u32>(power) + (simt::bit_cast<u32>(whole) << 23) + exponent_));
  }

 private:
  static constexpr float kRounder = 0x1.8p23F;  // a sum with it has the nearest integer in its lowest bits

  float scale_;
  float origin_;
  float lowest_;
  float highest_;
  u32 exponent_;
};

// Of a positive number, by the series of atanh.
SEGSORT_DEVICE f64 logarithm(f64 number) {
  constexpr u64 kRootOfHalf = 0x3fe6a09e667f3bcd;
  const i64 octaves = i64(simt::bit_cast<u64>(number) - kRootOfHalf) >> 52;
  const f64 near_one = simt::bit_cast<f64>(simt::bit_cast<u64>(number) - (u64(octaves) << 52));
  const f64 ratio = (near_one - 1) / (near_one + 1);
  const f64 square = simt::multiply(ratio, ratio);
  f64 sum = 2.0 / 11;
  for (int odd = 9; odd > 0; odd -= 2) sum = simt::multiply(sum, square) + 2.0 / odd;
  return simt::multiply(sum, ratio) + simt::multiply(f64(octaves), 0x1.62e42fefa39efp-1);
}

}  // namespace segsort::sampling
