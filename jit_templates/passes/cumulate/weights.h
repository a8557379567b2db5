// The weights of a segment's keys as integers, whose sums do not depend on their order or on the machine.
#pragma once

#include "simt/scalar.h"

namespace segsort::cumulate {

// Of sound weights these ascend as the numbers do. Those of others are above them all.
SEGSORT_DEVICE u64 bits_of(f64 weight) { return simt::bit_cast<u64>(weight + 0.0); }

class Units {
 public:
  // Given the bits of the greatest weight. So many keys together stay below 2^63 units.
  SEGSORT_DEVICE Units(u64 greatest, i64 keys) : greatest_(greatest), keys_(keys) {
    while (keys >> spare_bits_ > 1) ++spare_bits_;
  }

  [[nodiscard]] SEGSORT_DEVICE bool are_sound() const { return greatest_ > 0 && exponent_of(greatest_) < 0x7ff; }

  // Rounded up, so that no weight vanishes.
  [[nodiscard]] SEGSORT_DEVICE u64 of(u64 bits) const {
    if (bits == 0 || !are_sound()) return 0;
    const u64 digits = (bits - (u64(exponent_of(bits) - 1) << 52)) << 9;
    return ((digits - 1) >> lesser(exponent_of(greatest_) - exponent_of(bits) + spare_bits_, 63)) + 1;
  }

  // The least sum that reaches a fraction of the total. One that misses it by no more than rounding does.
  [[nodiscard]] SEGSORT_DEVICE u64 share_of(u64 total, f64 fraction) const {
    if (fraction == 1) return total;
    const f64 surely = simt::multiply(f64(total - lesser<u64>(total, keys_)), 1 - 0x1p-50);
    return greater<u64>(u64(simt::multiply(surely, fraction)), 1);
  }

 private:
  static SEGSORT_DEVICE int exponent_of(u64 bits) { return greater(int(bits >> 52), 1); }

  u64 greatest_;
  i64 keys_;
  int spare_bits_ = 0;
};

}  // namespace segsort::cumulate
