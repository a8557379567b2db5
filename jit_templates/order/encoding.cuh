// An encoding maps a built-in value, the scalar, to its radix key: the unsigned integer that sorts, ascending, as the
// scalar must. A scalar's bits, zero-extended, are passed in the same type as its radix key. `Known` is one of the
// types in order/sense.h.
//   encode(scalar)         the radix key
//   decode(radix_key)      a scalar with that radix key
//   is_unique(bounds)      whether only one scalar has each radix key in the bounds
//   last_scalar()          one that no other comes after
//   is_last_if_nan(scalar) for floats: whether a NaN with its sign comes after the numbers
// With kComparesFloats the float unit can compare scalars as they are, which is quicker than encoding them:
//   extreme<kGreater>(a, b)  the greater number or the lesser; for 16 bits, in each half
//   extreme<kGreater>()      the greatest of all, or the least
//   earlier(a, b)            one with the lesser radix key
//   is_later(a, b)           whether a has the greater radix key, but false if either is a NaN
#pragma once

#include "block/team.cuh"
#include "order/sense.h"
#include "thread/row.cuh"

namespace segsort {

template <int kSize, class Known>
struct EncodingOfSize : Known {
  using RadixKey = Unsigned<greater(kSize, 4)>;

  static constexpr int kBits = 8 * kSize;
  static constexpr RadixKey kSignBit = RadixKey{1} << (kBits - 1);
  static constexpr RadixKey kGreatest = kSignBit | (kSignBit - 1);
  static constexpr bool kComparesFloats = false;
  static constexpr bool kSharesRadixKeys = false;  // among different scalars

  SEGSORT_DEVICE bool is_descending() const { return (Known::flip() & 1) != 0; }
  SEGSORT_DEVICE RadixKey flipped(RadixKey bits) const {
    if constexpr (kSize == 16) return bits ^ (u128{Known::flip()} << 64 | -(Known::flip() & 1));
    return bits ^ RadixKey(Known::flip());
  }
};

template <int kSize, class Known, class Base = EncodingOfSize<kSize, Known>>
struct IntegerEncoding : Base {
  using Base::flipped, Base::kGreatest, Base::kSignBit;
  using typename Base::RadixKey;
  static constexpr bool kIsFloat = false;

  SEGSORT_DEVICE RadixKey encode(RadixKey scalar) const { return flipped(scalar); }
  SEGSORT_DEVICE RadixKey decode(RadixKey radix_key) const { return flipped(radix_key); }
  static SEGSORT_DEVICE bool is_unique(Bounds<RadixKey> /*bounds*/) { return true; }
  SEGSORT_DEVICE RadixKey last_scalar() const { return decode(kGreatest); }
  SEGSORT_DEVICE bool is_signed() const { return (flipped(0) >= kSignBit) != Base::is_descending(); }
};

// A count of 64 bits whose least value is its NaN. A step of one wraps that round to the other end.
template <class Known, class Counts = IntegerEncoding<8, Known>>
struct TimeEncoding : Counts {
  SEGSORT_DEVICE u64 encode(u64 scalar) const { return Counts::encode(scalar - step()); }
  SEGSORT_DEVICE u64 decode(u64 radix_key) const { return Counts::decode(radix_key) + step(); }
  SEGSORT_DEVICE u64 last_scalar() const { return decode(Counts::kGreatest); }

 private:
  SEGSORT_DEVICE u64 step() const { return Known::nan_is_least() ? 0 : 1; }
};

// f16, bf16, f32 or f64.
template <int kSize, int kMantissa, class Known>
struct FloatFormat : EncodingOfSize<kSize, Known> {
  using typename EncodingOfSize<kSize, Known>::RadixKey;
  using Real = Choose<kSize == 8, double, float>;

  static constexpr bool kIsFloat = true;
  static constexpr int kMantissaBits = kMantissa;
  static constexpr RadixKey kInfinity = ((RadixKey{1} << (8 * kSize - 1)) - 1) >> kMantissa << kMantissa;

  static SEGSORT_DEVICE Real value_of(RadixKey scalar) {
    if constexpr (kMantissa == 10) return simt::half_to_float(u16(scalar));
    return simt::bit_cast<Real>(scalar << (kSize == 2 ? 16 : 0));
  }
};

// IEEE 754's total order, in which all bit patterns differ.
template <class Format>
struct TotalOrderEncoding : Format {
  using Format::flipped, Format::kGreatest, Format::kSignBit;
  using typename Format::RadixKey;

  SEGSORT_DEVICE RadixKey encode(RadixKey scalar) const {
    return flipped(scalar ^ (scalar >= kSignBit ? kGreatest : kSignBit));
  }
  SEGSORT_DEVICE RadixKey decode(RadixKey radix_key) const {
    radix_key = flipped(radix_key);
    return radix_key ^ (radix_key >= kSignBit ? kSignBit : kGreatest);
  }
  static SEGSORT_DEVICE bool is_unique(Bounds<RadixKey> /*bounds*/) { return true; }
  SEGSORT_DEVICE RadixKey last_scalar() const { return decode(kGreatest); }
  SEGSORT_DEVICE bool is_last_if_nan(RadixKey scalar) const { return encode(scalar) >= kSignBit; }
};

// The order of numbers: both zeros share a radix key, and all NaNs share the greatest or the least.
template <class Format>
struct NumericEncoding : Format {
  using Format::flipped, Format::is_descending, Format::nan_is_least;
  using Format::kBits, Format::kGreatest, Format::kInfinity, Format::kSignBit;
  using typename Format::RadixKey;

  static constexpr bool kComparesFloats = kBits <= 32 && simt::kHasPackedFloats && Format::kKnowsNans;
  static constexpr bool kSharesRadixKeys = true;

  SEGSORT_DEVICE RadixKey encode(RadixKey scalar) const {
    if constexpr (kBits == 32) {
      const u32 bits = simt::canonical_float(scalar ^ negation());
      return bits ^ (u32(i32(bits) >> 31) | kSignBit) ^ nan_flip();
    } else if constexpr (kUsesFloatUnit) {
      const u32 bits = simt::canonical_halves<Format::kMantissaBits>(scalar ^ negation());
      return (bits ^ (simt::signs_of_halves(bits) | kSignBit) ^ nan_flip()) & kGreatest;
    } else {
      const RadixKey magnitude = scalar & (kSignBit - 1);
      const RadixKey number = (scalar >= kSignBit) != is_descending() ? kSignBit - magnitude : kSignBit + magnitude;
      return magnitude <= kInfinity ? number : nan();
    }
  }

  SEGSORT_DEVICE RadixKey decode(RadixKey radix_key) const {
    if constexpr (kUsesFloatUnit) {
      radix_key ^= nan_flip();
      return radix_key ^ (radix_key >= kSignBit ? kSignBit : kGreatest) ^ negation();
    } else {
      const bool below = radix_key < kSignBit;
      const auto magnitude = lesser<RadixKey>(below ? kSignBit - radix_key : radix_key - kSignBit, kSignBit - 1);
      return below != is_descending() ? magnitude | kSignBit : magnitude;
    }
  }

  SEGSORT_DEVICE RadixKey nan() const { return nan_flip() ^ kGreatest; }  // its radix key
  static SEGSORT_DEVICE bool has_nans(Bounds<RadixKey> bounds) { return bounds.low == 0 || bounds.high == kGreatest; }
  static SEGSORT_DEVICE bool is_unique(Bounds<RadixKey> bounds) {
    const bool has_zeros = bounds.low <= kSignBit && kSignBit - 1 <= bounds.high;
    return !has_zeros && !has_nans(bounds);
  }

  // A twin is a scalar that decode() does not give back: one of the zeros, and for simplicity any NaN.
  SEGSORT_DEVICE RadixKey twin_zero() const { return kSignBit ^ (kUsesFloatUnit ? negation() : flipped(0) & kSignBit); }
  static SEGSORT_DEVICE bool is_nan(RadixKey scalar) { return scalar % kSignBit > kInfinity; }

  SEGSORT_DEVICE RadixKey last_number() const { return kInfinity | (flipped(0) & kSignBit); }
  SEGSORT_DEVICE RadixKey last_scalar() const { return is_last_if_nan() ? kSignBit - 1 : last_number(); }
  SEGSORT_DEVICE bool is_last_if_nan(RadixKey /*scalar*/ = 0) const { return nan_is_least() == is_descending(); }

  template <bool kGreater>
  static SEGSORT_DEVICE u32 extreme(u32 a, u32 b) {
    return simt::extreme<Format::kMantissaBits, kGreater, kGreater != nan_is_least()>(a, b);
  }

  template <bool kGreater>
  static SEGSORT_DEVICE u32 extreme() {
    return kGreater != nan_is_least() ? kSignBit - 1 : kInfinity | (kGreater ? 0 : kSignBit);
  }

  SEGSORT_DEVICE u32 earlier(u32 a, u32 b) const {
    return is_descending() ? extreme<true>(a, b) : extreme<false>(a, b);
  }

  SEGSORT_DEVICE bool is_later(RadixKey a, RadixKey b) const {
    return is_descending() ? Format::value_of(a) < Format::value_of(b) : Format::value_of(a) > Format::value_of(b);
  }

 private:
  // The float unit gives a quicker way, which is ascending with NaNs last. Negating the numbers before it, and the
  // radix keys after it, gives the other three orders.
  static constexpr bool kUsesFloatUnit = kBits == 32 || (kBits == 16 && simt::kHasPackedFloats);
  SEGSORT_DEVICE RadixKey negation() const { return nan_is_least() ? kSignBit : 0; }
  SEGSORT_DEVICE RadixKey nan_flip() const { return flipped(nan_is_least() ? kGreatest : 0); }
};

}  // namespace segsort
