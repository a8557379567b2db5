// A key in the form that is quickest to compare, for loops that look at every item and want few.
//   of(key), key()     from a full key, and back
//   earlier(other)     the one that comes first
//   may_reach(bound)   true if it does not come after the bound, and seldom otherwise
#pragma once

#include "thread/row.cuh"

namespace segsort {

template <class Key>
struct QuickKey {
  Key full;

  static SEGSORT_DEVICE QuickKey of(Key key) { return {key}; }
  SEGSORT_DEVICE Key key() const { return full; }
  SEGSORT_DEVICE QuickKey earlier(QuickKey other) const { return {lesser(full, other.full)}; }
  SEGSORT_DEVICE bool may_reach(QuickKey bound) const { return !(bound.full < full); }
};

// A float as it is stored. NaNs reach every bound.
template <class Encoding>
struct QuickFloat {
  u32 scalar;

  static SEGSORT_DEVICE QuickFloat of(u32 key) { return {Encoding::decode(lesser(key, Encoding::kGreatest))}; }
  SEGSORT_DEVICE u32 key() const { return Encoding::encode(scalar); }
  SEGSORT_DEVICE QuickFloat earlier(QuickFloat other) const { return {Encoding::earlier(scalar, other.scalar)}; }
  SEGSORT_DEVICE bool may_reach(QuickFloat bound) const { return !Encoding::is_later(scalar, bound.scalar); }

  // Of the floats in 16 bytes.
  static SEGSORT_DEVICE QuickFloat earliest_of(const Row<u32, 4>& packed) {
    const u32 bits =
        Encoding::earlier(Encoding::earlier(packed[0], packed[1]), Encoding::earlier(packed[2], packed[3]));
    return {Encoding::kBits == 32 ? bits : Encoding::earlier(bits, bits >> 16) & Encoding::kGreatest};
  }
};

}  // namespace segsort
