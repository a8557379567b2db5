// The two kinds of threshold: a radix key or, with a comparator, the index of a key. Each has:
//   Value, kNone             its type, and a value that no key is above
//   kMayMissAgain            whether after a miss the next threshold is a search's step, and not kNone
//   at(order, keys, index)   the threshold that a key makes
//   less(order, keys, a, b)  the order of thresholds
//   compare(order, keys, team, span, threshold, has_key, vote)
//                            calls vote(slot, is_below, is_equal) for each slot of this thread's stripe
#pragma once

#include "io/layout.cuh"
#include "passes/filter/tables.h"

namespace segsort::filter {

template <class Order>
struct RadixThreshold {
  using Value = typename Order::RadixKey;
  static constexpr Value kNone = Order::Encoding::kGreatest;
  static constexpr bool kMayMissAgain = true;

  static SEGSORT_DEVICE Value at(const Order& order, const auto& keys, i64 index) {
    return order.radix_key_at(keys, index);
  }
  static SEGSORT_DEVICE bool less(const Order& /*order*/, const auto& /*keys*/, Value a, Value b) { return a < b; }

  template <int kItems>
  static SEGSORT_DEVICE void compare(const Order& order, const auto& keys, const Team& team, const Span<kItems>& span,
                                     Value threshold, u32 has_key, auto vote) {
    const auto cells = order.load(team, span, keys, has_key);
    for_each_slot<kItems>(team, [&](Slot slot) {
      const Value key = order.encoding().encode(order.scalar_of(cells[slot.item], (has_key >> slot.item & 1) != 0));
      vote(slot, key < threshold, key == threshold);
    });
  }
};

template <class Order>
struct IndexThreshold {
  using Value = i64;
  static constexpr Value kNone = -1;
  static constexpr bool kMayMissAgain = false;

  static SEGSORT_DEVICE Value at(const Order& /*order*/, const auto& /*keys*/, i64 index) { return index; }
  static SEGSORT_DEVICE bool less(const Order& order, const auto& keys, Value a, Value b) {
    return a != kNone && (b == kNone || order.comes_before(keys, a, b));
  }

  template <int kItems>
  static SEGSORT_DEVICE void compare(const Order& order, const auto& keys, const Team& team, const Span<kItems>& span,
                                     Value threshold, u32 has_key, auto vote) {
    for_each_slot<kItems>(team, [&](Slot slot) {
      const i64 index = (has_key >> slot.item & 1) != 0 ? span.begin + slot : threshold;
      const bool is_below = order.comes_before(keys, index, threshold);
      const bool is_above = order.comes_before(keys, threshold, index);
      vote(slot, is_below, !is_below && !is_above);
    });
  }
};

template <class Job, class Order = typename Job::Order>
using ThresholdOf = Choose<Order::kHasRadixKeys, RadixThreshold<Order>, IndexThreshold<Order>>;

template <class Job>
using SieveOf = Sieve<typename ThresholdOf<Job>::Value>;

template <class Job>
SEGSORT_DEVICE SieveOf<Job>* sieves_of(const Job& job) {
  return simt::global(static_cast<SieveOf<Job>*>(job.params.filter.sieves));
}

}  // namespace segsort::filter
