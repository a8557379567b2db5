// Places keys on a line between two of them, by their values.
#pragma once

#include "order/encoding.cuh"
#include "thread/distance.cuh"

namespace segsort {

template <class Encoding, class RadixKey = typename Encoding::RadixKey>
struct alignas(lesser<int>(2 * sizeof(RadixKey), 16)) Line {
  RadixKey low;
  float factor;

  static SEGSORT_DEVICE Line between(Bounds<RadixKey> bounds) {
    if constexpr (Encoding::kIsFloat) {
      // If there is no such line, all numbers go with the NaNs.
      const float factor = simt::divide_roughly(1, float(value_with(bounds.high) - value_with(bounds.low)));
      const float magnitude = simt::absolute(factor);
      return {bounds.low, magnitude > 0x1p-120F && magnitude < 0x1p120F ? factor : simt::bit_cast<float>(~0U)};
    } else {
      return {bounds.low,
              simt::divide_roughly(1, Distance<RadixKey>::of(greater<RadixKey>(bounds.high - bounds.low, 1)))};
    }
  }

  // From 0 to `steps`, which is below 2^22. It never falls as the key grows, since all keys are rounded alike.
  SEGSORT_DEVICE u32 step_of(RadixKey scalar, float steps) const {
    constexpr float kUnit = 0x1p23F;  // a sum with this has the rounded step in its low bits
    const auto step = [](float sum) { return simt::bit_cast<u32>(sum) & ((1U << 22) - 1); };
    float fraction = 0;
    if constexpr (!Encoding::kIsFloat) {
      fraction = simt::saturate(Distance<RadixKey>::of(greater(Encoding::encode(scalar), low) - low) * factor);
    } else {
      const auto distance = float(Encoding::value_of(scalar) - value_with(low));
      if (Encoding::kSharesRadixKeys && Encoding::is_last_if_nan(scalar)) {
        // All NaNs come last, so to count from the end costs nothing.
        const float rest = simt::saturate(simt::multiply_add(distance, -factor, 1));
        return step(simt::multiply_add(rest, -steps, kUnit + steps));
      }
      fraction = distance * factor;
      fraction = fraction != fraction && Encoding::is_last_if_nan(scalar) ? 1 : simt::saturate(fraction);
    }
    return step(simt::multiply_add(fraction, steps, kUnit));
  }

 private:
  static SEGSORT_DEVICE auto value_with(RadixKey radix_key) { return Encoding::value_of(Encoding::decode(radix_key)); }
};

}  // namespace segsort
