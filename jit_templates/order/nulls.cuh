// Where nulls go in a sorted segment, whatever its direction. Among themselves they stay in input order.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

template <bool kMayExist, bool kComeFirst>
struct NullPlacement {
  static constexpr bool kExist = kMayExist;
  static constexpr bool kFirst = kComeFirst;

  // The ranks of the first key and of the first null.
  template <class Count>
  static SEGSORT_DEVICE Count keys_begin(Count nulls) {
    return kFirst ? nulls : 0;
  }
  template <class Count>
  static SEGSORT_DEVICE Count nulls_begin(Count keys) {
    return kFirst ? 0 : keys;
  }
};

using NoNulls = NullPlacement<false, false>;
using NullsFirst = NullPlacement<true, true>;
using NullsLast = NullPlacement<true, false>;

}  // namespace segsort
