// On chip an item is sorted as a 32-bit word: a prefix of its key above its origin, the slot that it came from. A
// prefix never contradicts the order of the keys, but unless it is exact, different keys may share one.
#pragma once

#include "block/slots.cuh"
#include "order/encoding.cuh"

namespace segsort {

// The bits that are left for a key's prefix. Nulls take the greatest prefix, and must be alone with it.
template <class Nulls>
constexpr int prefix_bits(int origin_bits) {
  return 32 - origin_bits - (Nulls::kExist ? 1 : 0);
}

// The leading bits of a radix key's distance from the least one.
template <class Encoding>
class BitPrefix {
  using RadixKey = typename Encoding::RadixKey;

 public:
  SEGSORT_DEVICE BitPrefix(Encoding encoding, Bounds<RadixKey> bounds, int bits)
      : encoding_(encoding),
        low_(bounds.low),
        shift_(greater(0, bit_width(bounds.high - bounds.low) - bits)),
        largest_(u32((bounds.high - bounds.low) >> shift_)) {}

  SEGSORT_DEVICE bool exact() const { return shift_ == 0; }
  SEGSORT_DEVICE u32 largest() const { return largest_; }
  SEGSORT_DEVICE u32 operator()(RadixKey scalar) const { return u32((encoding_.encode(scalar) - low_) >> shift_); }
  SEGSORT_DEVICE u32 whole(RadixKey scalar) const { return u32(encoding_.encode(scalar) - low_); }  // if exact

 private:
  Encoding encoding_;
  RadixKey low_;
  int shift_;
  u32 largest_;
};

inline constexpr int kMostValuePrefixBits = 22;

// A float's place on the number line between the bounds. Smooth data spreads evenly this way, while its radix keys
// crowd at the few exponents in use.
template <class Encoding>
class ValuePrefix {
  using RadixKey = typename Encoding::RadixKey;
  using Real = typename Encoding::Real;

 public:
  SEGSORT_DEVICE ValuePrefix(Encoding encoding, Bounds<RadixKey> bounds, int bits)
      : largest_((1U << bits) - 1),
        origin_(Encoding::value_of(encoding.decode(bounds.low))),
        scale_(Real(simt::divide_roughly(float(largest_ - 4),
                                         float(Encoding::value_of(encoding.decode(bounds.high)) - origin_)))),
        narrow_(bounds.high - bounds.low < RadixKey{1} << Encoding::kMantissaBits) {}

  // False if a bound is infinite or NaN, or the scale is out of range.
  SEGSORT_DEVICE bool is_finite() const {
    const float magnitude = simt::absolute(float(scale_));
    return magnitude > 0x1p-100F && magnitude < 0x1p120F;
  }

  // Within a factor of two, radix keys are as even as values.
  SEGSORT_DEVICE bool helps() const { return !narrow_ && is_finite(); }

  SEGSORT_DEVICE u32 largest() const { return largest_; }

  // Adding kUnitPrecision leaves the rounded integer in the low bits, which is cheaper than a conversion.
  SEGSORT_DEVICE u32 operator()(RadixKey scalar) const {
    return u32(simt::bit_cast<RadixKey>((Encoding::value_of(scalar) - origin_) * scale_ + kUnitPrecision)) &
           ((1U << kMostValuePrefixBits) - 1);
  }

 private:
  static constexpr Real kUnitPrecision = Real(sizeof(Real) == 8 ? 0x1p52 : 0x1p23);

  u32 largest_;
  Real origin_;
  Real scale_;
  bool narrow_;
};

// A scale for words that have the whole radix key of a 16-bit float. It takes a word for an f32
// whose mantissa goes on with the origin, which spreads the many copies of a key as well as the keys.
template <class Encoding>
class HalfScale {
  using Single = TotalOrderEncoding<FloatFormat<4, 23, FixedSense<0, false>>>;

 public:
  static constexpr u32 kLargest = (1U << kMostValuePrefixBits) - 1;

  SEGSORT_DEVICE HalfScale(Bounds<u32> words, int origin_bits)
      : spare_bits_(16 - origin_bits),
        by_value_({}, {Single{}.encode(as_single(words.low)), Single{}.encode(as_single(words.high))},
                  kMostValuePrefixBits) {}

  SEGSORT_DEVICE bool is_finite() const { return by_value_.is_finite(); }
  SEGSORT_DEVICE u32 position(u32 word) const { return by_value_(as_single(word)); }

 private:
  // The exponent of an f16 has three bits less. Any bias will do.
  SEGSORT_DEVICE u32 as_single(u32 word) const {
    const u32 bits = Single{}.decode(word << spare_bits_);
    return Encoding::kMantissaBits == 7 ? bits : (u32(i32(bits) >> 3) & 0x8fffffffU) | 0x40000000U;
  }

  int spare_bits_;
  ValuePrefix<Single> by_value_;
};

}  // namespace segsort
