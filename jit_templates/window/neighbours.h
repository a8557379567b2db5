// Which ranks of a segment a quantile needs.
#pragma once

#include "description.h"
#include "io/arguments.h"
#include "simt/scalar.h"

namespace segsort {

// The ranks that a count or a fraction stands for: one, or two neighbours. They are -1 if the segment has none such.
struct Neighbours {
  i64 low = -1;
  i64 high = low;
  f64 weight = 0;  // of the higher
};

// Of the i-th that is wanted, among so many keys.
SEGSORT_DEVICE Neighbours neighbours_of(SelectMethod method, const WantedRanks& wanted, int i, i64 keys) {
  if (method == SelectMethod::kRanks) {
    const i64 rank = wanted.counts[i] + (wanted.counts[i] < 0 ? keys : 0);
    return u64(rank) < u64(keys) ? Neighbours{rank} : Neighbours{};
  }
  if (keys == 0) return {};
  const f64 exact = simt::multiply(f64(keys - 1), wanted.fractions[i]);
  const auto low = i64(exact);
  const f64 weight = exact - f64(low);
  if (weight == 0 || method == SelectMethod::kLower) return {low};
  if (method >= SelectMethod::kLinear) return {low, low + 1, method == SelectMethod::kLinear ? weight : 0.5};
  const bool rounds_up = method == SelectMethod::kHigher || weight > 0.5 || (weight == 0.5 && low % 2 == 1);
  return {low + (rounds_up ? 1 : 0)};
}

}  // namespace segsort
