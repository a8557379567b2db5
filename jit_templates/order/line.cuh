// Places keys on a line between two of them, by their values.
#pragma once

#include "order/encoding.cuh"
#include "thread/distance.cuh"

namespace segsort {

template <class Encoding, class RadixKey = typename Encoding::RadixKey>
struct alignas(lesser<int>(2 * sizeof(RadixKey), 16)) Line {
  RadixKey low;
  float factor;

  static SEGSORT_DEVICE Line between(Encoding encoding, Bounds<RadixKey> bounds) {
    if constexpr (Encoding::kIsFloat) {
      // If there is no such line, all numbers go with the NaNs.
      const float factor =
          simt::divide_roughly(1, float(value_with(encoding, bounds.high) - value_with(encoding, bounds.low)));
      const float magnitude = simt::absolute(factor);
      const bool exists = magnitude > 0x1p-120F && magnitude < 0x1p120F;
      return {bounds.low, !exists ? simt::bit_cast<float>(~0U) : counts_from_end(encoding) ? -factor : factor};
    } else {
      return {bounds.low,
              simt::divide_roughly(1, Distance<RadixKey>::of(greater<RadixKey>(bounds.high - bounds.low, 1)))};
    }
  }

  // From 0 to `steps`, which is below 2^22. It never falls as the key grows, since all keys are rounded alike.
  SEGSORT_DEVICE u32 step_of(Encoding encoding, RadixKey scalar, float steps) const {
    constexpr float kUnit = 0x1p23F;  // a sum with this has the rounded step in its low bits
    const bool from_end = counts_from_end(encoding);
    float fraction = 0;
    if constexpr (!Encoding::kIsFloat) {
      fraction = simt::saturate(Distance<RadixKey>::of(greater(encoding.encode(scalar), low) - low) * factor);
    } else {
      const auto distance = float(Encoding::value_of(scalar) - value_with(encoding, low));
      fraction = simt::multiply_add(distance, factor, from_end ? 1 : 0);
      const bool is_late_nan = !Encoding::kSharesRadixKeys && fraction != fraction && encoding.is_last_if_nan(scalar);
      fraction = is_late_nan ? 1 : simt::saturate(fraction);
    }
    const float sum = simt::multiply_add(fraction, from_end ? -steps : steps, from_end ? kUnit + steps : kUnit);
    return simt::bit_cast<u32>(sum) & ((1U << 22) - 1);
  }

 private:
  // A NaN saturates to 0. If all come last, it so costs nothing to count from the end.
  static SEGSORT_DEVICE bool counts_from_end(Encoding encoding) {
    if constexpr (Encoding::kSharesRadixKeys) return encoding.is_last_if_nan();
    return false;
  }

  static SEGSORT_DEVICE auto value_with(Encoding encoding, RadixKey radix_key) {
    return Encoding::value_of(encoding.decode(radix_key));
  }
};

}  // namespace segsort
