// A key in the form that is quickest to compare, for loops that look at every item and want few.
//   of(key), key()     from a full key, and back
//   earlier(other)     the one that comes first
//   may_reach(bound)   true if it does not come after the bound, and seldom otherwise
// While only minima are wanted, one may stand for two keys:
//   latest()           for none that comes before any other
//   least_key()        the lesser full key
#pragma once

#include "simt/simt.cuh"

namespace segsort {

template <class Key>
struct QuickKey {
  Key bits;

  static SEGSORT_DEVICE QuickKey of(Key key) { return {key}; }
  SEGSORT_DEVICE Key key() const { return bits; }
  SEGSORT_DEVICE QuickKey earlier(QuickKey other) const { return {lesser(bits, other.bits)}; }
  SEGSORT_DEVICE bool may_reach(QuickKey bound) const { return !(bound.bits < bits); }

  static SEGSORT_DEVICE QuickKey latest() { return {~Key{}}; }
  SEGSORT_DEVICE Key least_key() const { return bits; }
};

// A float as it is stored, or two of 16 bits. NaNs reach every bound.
template <class Encoding>
struct QuickFloat {
  static_assert(Encoding::kKnowsFlip);
  static constexpr bool kIsHalf = Encoding::kBits == 16;

  u32 bits;

  static SEGSORT_DEVICE QuickFloat of(u32 key) { return {Encoding{}.decode(lesser(key, Encoding::kGreatest))}; }
  SEGSORT_DEVICE u32 key() const { return Encoding{}.encode(bits); }
  SEGSORT_DEVICE QuickFloat earlier(QuickFloat other) const { return {Encoding{}.earlier(bits, other.bits)}; }
  SEGSORT_DEVICE bool may_reach(QuickFloat bound) const { return !Encoding{}.is_later(bits, bound.bits); }

  static SEGSORT_DEVICE QuickFloat latest() { return {Encoding{}.last_scalar() * (kIsHalf ? 0x10001 : 1)}; }
  SEGSORT_DEVICE u32 least_key() const { return kIsHalf ? earlier({bits >> 16}).key() : key(); }
};

}  // namespace segsort
