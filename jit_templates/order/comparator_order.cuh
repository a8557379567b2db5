// The order that the user's comparator gives. Its keys have no radix keys, so they can only be compared.
#pragma once

#include "io/cell.cuh"
#include "io/operator.cuh"

namespace segsort {

template <class Key, class Less, bool kDescending, class NullsType>
struct ComparatorOrder {
  using Nulls = NullsType;
  using KeyCell = Cell<Key>;

  static constexpr bool kHasRadixKeys = false;
  static constexpr bool kCallsOperator = true;

  const Arguments& args;

  SEGSORT_DEVICE bool comes_before(const void* a, const void* b) const {
    return Less::template call<u8>(args, kDescending ? b : a, kDescending ? a : b) != 0;
  }

  template <class Keys>
  SEGSORT_DEVICE bool comes_before(const Keys& keys, i64 a, i64 b) const {
    return keys.with_item(a, [&](const void* first) {
      return keys.with_item(b, [&](const void* second) { return comes_before(first, second); });
    });
  }

  // For keys that are sorted.
  template <class Keys>
  SEGSORT_DEVICE bool are_equal(const Keys& keys, i64 earlier, i64 later) const {
    return !comes_before(keys, earlier, later);
  }
};

}  // namespace segsort
