// Where nulls go in a sorted segment, whatever its direction. Among themselves they stay in input order.
#pragma once

#include "order/sense.h"
#include "simt/simt.cuh"

namespace segsort {

template <NullOrder kOrder>
struct FixedNulls {
  static constexpr bool kExist = kOrder != NullOrder::kNotNullable;
  static constexpr bool kAreFixed = true;
  static constexpr bool kFirstInFullKeys = kOrder == NullOrder::kFirst;

  static SEGSORT_DEVICE bool come_first(const Sense& /*sense*/) { return kFirstInFullKeys; }
};

// Their full keys only tell them from keys, so a selection cannot have these.
struct GivenNulls : FixedNulls<NullOrder::kLast> {
  static constexpr bool kAreFixed = false;

  static SEGSORT_DEVICE bool come_first(const Sense& sense) { return sense.nulls_come_first; }
};

using NoNulls = FixedNulls<NullOrder::kNotNullable>;

// The ranks of the first key and of the first null.
template <class Nulls, class Count>
SEGSORT_DEVICE Count first_key(const Sense& sense, Count nulls) {
  return Nulls::come_first(sense) ? nulls : 0;
}

template <class Nulls, class Count>
SEGSORT_DEVICE Count first_null(const Sense& sense, Count keys) {
  return Nulls::come_first(sense) ? 0 : keys;
}

}  // namespace segsort
