// A full key is a radix key with a bit above it for nulls, so that one comparison gives the whole order but for ties.
#pragma once

#include "thread/joined.cuh"

namespace segsort {

// An unsigned number of at least kBits bits.
template <int kBits>
using UnsignedOfBits =
    Choose<kBits <= 32, u32, Choose<kBits <= 64, u64, Choose<kBits <= 128, u128, Joined<u32, u128>>>>;

template <class Order>
struct FullKeys {
  using RadixKey = typename Order::RadixKey;
  using Nulls = typename Order::Nulls;

  static constexpr int kRadixBits = Order::Encoding::kBits;
  static constexpr int kBits = kRadixBits + (Nulls::kExist ? 1 : 0);
  using Key = UnsignedOfBits<kBits>;

  static SEGSORT_DEVICE Key of(RadixKey radix_key) { return with_bit(Nulls::kFirstInFullKeys, radix_key); }
  static SEGSORT_DEVICE Key of_null() { return with_bit(!Nulls::kFirstInFullKeys, 0); }

 private:
  static SEGSORT_DEVICE Key with_bit(bool bit, RadixKey radix_key) {
    if constexpr (!Nulls::kExist) {
      return radix_key;
    } else if constexpr (kBits > 128) {
      return Key::of(bit ? 1 : 0, radix_key);
    } else {
      return Key{bit} << kRadixBits | radix_key;
    }
  }
};

}  // namespace segsort
