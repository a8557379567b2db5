// The result of a quantile that lies between two keys.
#pragma once

#include "io/arguments.h"
#include "passes/quantiles/arithmetic.h"

namespace segsort {

template <class Job>
struct Between {
  using Result = typename Job::Result;

  typename Job::Order order;

  SEGSORT_DEVICE Result& result(i64 output) const {
    return simt::global(static_cast<Result*>(order.args.answer.results))[output];
  }

  SEGSORT_DEVICE void write(i64 output, u64 low, u64 high, f64 weight) const {
    if constexpr (Job::kKeyNumber == Number::kTime) {
      result(output) = quantiles::interpolate_times(i64(low), i64(high), weight);
    } else {
      result(output) = quantiles::rounded(quantiles::interpolate(number_in(low), number_in(high), weight), Result{});
    }
  }

  SEGSORT_DEVICE f64 number_in(u64 key) const {
    using Encoding = typename Job::Order::Encoding;
    constexpr int kUnusedBits = 64 - Encoding::kBits;
    if constexpr (Encoding::kIsFloat) {
      return Encoding::value_of(typename Encoding::RadixKey(key));
    } else {
      return order.encoding().is_signed() ? f64(i64(key << kUnusedBits) >> kUnusedBits) : f64(key);
    }
  }
};

}  // namespace segsort
