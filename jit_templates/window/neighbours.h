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

// Among so many keys. `wanted` is one of the WantedRanks.
SEGSORT_DEVICE Neighbours neighbours_of(SelectMethod method, u64 wanted, i64 keys) {
  if (method == SelectMethod::kRanks) {
    const i64 rank = i64(wanted) + (i64(wanted) < 0 ? keys : 0);
    return u64(rank) < u64(keys) ? Neighbours{rank} : Neighbours{};
  }
  if (keys == 0) return {};
  const f64 exact =
      simt::multiply(f64(method == SelectMethod::kInvertedCdf ? keys : keys - 1), simt::bit_cast<f64>(wanted));
  const auto low = i64(exact);
  const f64 weight = exact - f64(low);
  if (method == SelectMethod::kInvertedCdf) return {weight == 0 && low > 0 ? low - 1 : low};
  if (weight == 0 || method == SelectMethod::kLower) return {low};
  if (method >= SelectMethod::kLinear) return {low, low + 1, method == SelectMethod::kLinear ? weight : 0.5};
  const bool rounds_up = method == SelectMethod::kHigher || weight > 0.5 || (weight == 0.5 && low % 2 == 1);
  return {low + (rounds_up ? 1 : 0)};
}

// An f32 stands for its shortest decimal, as it was typed. Widened, 0.7 would be less, and take another key.
SEGSORT_DEVICE f64 fraction_at(const Numbers& fractions, i64 index) {
  const f64 given = fractions.float_at(index);
  const bool has_decimal = fractions.kind == Numbers::kF32 && given > 0 && given < 1;
  for (i64 scale = 10; has_decimal && scale < i64{1} << 53; scale *= 10) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and the result is checked
    const f64 decimal = f64(i64(simt::multiply(given, f64(scale)) + 0.5)) / f64(scale);
    if (f32(decimal) == given) return decimal;
  }
  return given;
}

}  // namespace segsort
