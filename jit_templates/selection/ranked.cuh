// A full key above a small number that settles its ties, as one word for a sorting network.
#pragma once

#include "order/full_key.cuh"

namespace segsort {

template <class Order>
struct RankedWords {
  using Key = typename FullKeys<Order>::Key;

  // The number has 16 bits, but where a register is to spare it gets that to itself.
  static constexpr int kKeyBits = FullKeys<Order>::kBits;
  static constexpr bool kIsJoined = kKeyBits + 16 > 128;
  using Word = Choose<kIsJoined, Joined<Key, u32>, UnsignedOfBits<kKeyBits + 16>>;
  static constexpr int kShift = kKeyBits + 32 <= 8 * sizeof(Word) ? 32 : 16;

  static SEGSORT_DEVICE Word of(Key key, u32 number) {
    if constexpr (kIsJoined) {
      return Word::of(key, number);
    } else {
      return Word{key} << kShift | number;
    }
  }

  static SEGSORT_DEVICE Key key_of(Word word) {
    if constexpr (kIsJoined) {
      return word.high();
    } else {
      return Key(word >> kShift);
    }
  }

  static SEGSORT_DEVICE u32 number_of(Word word) {
    if constexpr (kIsJoined) {
      return word.low();
    } else {
      return u16(word);
    }
  }
};

}  // namespace segsort
