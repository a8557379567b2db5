// An encoding maps a built-in value, the scalar, to its radix key: the unsigned integer that sorts, ascending, as the
// scalar must. A scalar's bits, zero-extended, are passed in the same type as its radix key.
//   encode(scalar)         the radix key
//   decode(radix_key)      a scalar with that radix key
//   is_unique(bounds)      whether only one scalar has each radix key in the bounds
//   last_scalar()          one that no other comes after
//   is_last_if_nan(scalar) for floats: whether a NaN with its sign comes after the numbers
// With kComparesFloats the float unit can compare scalars as they are, which is quicker than encoding them:
//   earlier(a, b)          one with the lesser radix key; for 16 bits, in each half
//   later(a, b)            the same for the greater
//   first_scalar()         one that no other comes before
//   is_later(a, b)         whether a has the greater radix key, but false if either is a NaN
#pragma once

#include "block/team.cuh"
#include "thread/row.cuh"

namespace segsort {

template <int kSize, bool kIsDescending>
struct EncodingOfSize {
  using RadixKey = Unsigned<greater(kSize, 4)>;

  static constexpr bool kDescending = kIsDescending;
  static constexpr int kBits = 8 * kSize;
  static constexpr RadixKey kSignBit = RadixKey{1} << (kBits - 1);
  static constexpr RadixKey kGreatest = kSignBit | (kSignBit - 1);
  static constexpr RadixKey kDirectionFlip = kDescending ? kGreatest : 0;
  static constexpr bool kComparesFloats = false;
  static constexpr bool kSharesRadixKeys = false;  // among different scalars
};

template <int kSize, bool kSigned, bool kDescending, class Base = EncodingOfSize<kSize, kDescending>>
struct IntegerEncoding : Base {
  using Base::kDirectionFlip, Base::kGreatest, Base::kSignBit;
  using typename Base::RadixKey;
  static constexpr bool kIsFloat = false;

  static SEGSORT_DEVICE RadixKey encode(RadixKey scalar) { return scalar ^ (kSigned ? kSignBit : 0) ^ kDirectionFlip; }
  static SEGSORT_DEVICE RadixKey decode(RadixKey radix_key) { return encode(radix_key); }
  static SEGSORT_DEVICE bool is_unique(Bounds<RadixKey> /*bounds*/) { return true; }
  static SEGSORT_DEVICE RadixKey last_scalar() { return decode(kGreatest); }
};

// A count of 64 bits whose least value is its NaN. A step of one wraps that round to the other end of the radix keys.
template <bool kDescending, bool kNanIsLast, class Counts = IntegerEncoding<8, true, kDescending>>
struct TimeEncoding : Counts {
  static constexpr u64 kStep = kNanIsLast == kDescending ? 0 : kNanIsLast ? ~u64{0} : 1;

  static SEGSORT_DEVICE u64 encode(u64 scalar) { return Counts::encode(scalar) + kStep; }
  static SEGSORT_DEVICE u64 decode(u64 radix_key) { return Counts::decode(radix_key - kStep); }
  static SEGSORT_DEVICE u64 last_scalar() { return decode(Counts::kGreatest); }
};

// f16, bf16, f32 or f64.
template <int kSize, int kMantissa, bool kDescending>
struct FloatFormat : EncodingOfSize<kSize, kDescending> {
  using typename EncodingOfSize<kSize, kDescending>::RadixKey;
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
  using Format::kDirectionFlip, Format::kGreatest, Format::kSignBit;
  using typename Format::RadixKey;

  static SEGSORT_DEVICE RadixKey encode(RadixKey scalar) {
    return scalar ^ (scalar >= kSignBit ? kGreatest : kSignBit) ^ kDirectionFlip;
  }
  static SEGSORT_DEVICE RadixKey decode(RadixKey radix_key) {
    radix_key ^= kDirectionFlip;
    return radix_key ^ (radix_key >= kSignBit ? kSignBit : kGreatest);
  }
  static SEGSORT_DEVICE bool is_unique(Bounds<RadixKey> /*bounds*/) { return true; }
  static SEGSORT_DEVICE RadixKey last_scalar() { return decode(kGreatest); }
  static SEGSORT_DEVICE bool is_last_if_nan(RadixKey scalar) { return encode(scalar) >= kSignBit; }
};

// The order of numbers: both zeros share a radix key, and all NaNs share the greatest or the least.
template <class Format, bool kNanIsLast>
struct NumericEncoding : Format {
  using Format::kBits, Format::kDescending, Format::kGreatest, Format::kInfinity, Format::kSignBit;
  using typename Format::RadixKey;

  static constexpr bool kComparesFloats = kBits <= 32 && simt::kHasPackedFloats;
  static constexpr bool kSharesRadixKeys = true;

  static SEGSORT_DEVICE RadixKey encode(RadixKey scalar) {
    if constexpr (kBits == 32) {
      const u32 bits = simt::canonical_float(scalar ^ kNegation);
      return bits ^ (u32(i32(bits) >> 31) | kSignBit) ^ kNanFlip;
    } else if constexpr (kUsesFloatUnit) {
      const u32 bits = simt::canonical_halves<Format::kMantissaBits>(scalar ^ kNegation);
      return (bits ^ (simt::signs_of_halves(bits) | kSignBit) ^ kNanFlip) & kGreatest;
    } else {
      const RadixKey magnitude = scalar & (kSignBit - 1);
      const RadixKey number = (scalar >= kSignBit) != kDescending ? kSignBit - magnitude : kSignBit + magnitude;
      return magnitude <= kInfinity ? number : kNanIsLast ? kGreatest : 0;
    }
  }

  static SEGSORT_DEVICE RadixKey decode(RadixKey radix_key) {
    if constexpr (kUsesFloatUnit) {
      radix_key ^= kNanFlip;
      return radix_key ^ (radix_key >= kSignBit ? kSignBit : kGreatest) ^ kNegation;
    } else {
      const bool below = radix_key < kSignBit;
      const auto magnitude = lesser<RadixKey>(below ? kSignBit - radix_key : radix_key - kSignBit, kSignBit - 1);
      return below != kDescending ? magnitude | kSignBit : magnitude;
    }
  }

  static SEGSORT_DEVICE bool has_nans(Bounds<RadixKey> bounds) { return bounds.low == 0 || bounds.high == kGreatest; }
  static SEGSORT_DEVICE bool is_unique(Bounds<RadixKey> bounds) {
    const bool has_zeros = bounds.low <= kSignBit && kSignBit - 1 <= bounds.high;
    return !has_zeros && !has_nans(bounds);
  }

  // A twin is a scalar that decode() does not give back: one of the zeros, and for simplicity any NaN.
  static SEGSORT_DEVICE RadixKey twin_zero() {
    return kUsesFloatUnit ? kSignBit ^ kNegation : kDescending ? 0 : kSignBit;
  }
  static SEGSORT_DEVICE bool is_nan(RadixKey scalar) { return scalar % kSignBit > kInfinity; }

  static SEGSORT_DEVICE RadixKey last_scalar() { return decode(kNanIsLast ? kGreatest : kSignBit + kInfinity); }
  static SEGSORT_DEVICE bool is_last_if_nan(RadixKey /*scalar*/) { return kNanIsLast; }

  static SEGSORT_DEVICE u32 first_scalar() {
    return kNanIsLast ? kInfinity | (kDescending ? 0 : kSignBit) : kSignBit - 1;
  }

  static SEGSORT_DEVICE u32 earlier(u32 a, u32 b) {
    return simt::extreme<Format::kMantissaBits, kDescending, !kNanIsLast>(a, b);
  }

  static SEGSORT_DEVICE u32 later(u32 a, u32 b) {
    return simt::extreme<Format::kMantissaBits, !kDescending, kNanIsLast>(a, b);
  }

  static SEGSORT_DEVICE bool is_later(RadixKey a, RadixKey b) {
    return kDescending ? Format::value_of(a) < Format::value_of(b) : Format::value_of(a) > Format::value_of(b);
  }

 private:
  // The float unit gives a quicker way, which is ascending with NaNs last. Negating the numbers before it, and the
  // radix keys after it, gives the other three orders.
  static constexpr bool kUsesFloatUnit = kBits == 32 || (kBits == 16 && simt::kHasPackedFloats);
  static constexpr RadixKey kNegation = kDescending == kNanIsLast ? kSignBit : 0;
  static constexpr RadixKey kNanFlip = kNanIsLast ? 0 : kGreatest;
};

}  // namespace segsort
