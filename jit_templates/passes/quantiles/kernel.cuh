// Takes the items at the wanted ranks from the sorted copy, or interpolates between two. A thread has one output.
#pragma once

#include "grid/indices.cuh"
#include "io/mover.cuh"
#include "io/segments.cuh"
#include "io/validity.cuh"
#include "policy.h"
#include "window/some_ranks.cuh"

namespace segsort::quantiles {

// From the nearer end, as NumPy does, so that the result never passes the other. If their distance is not finite, each
// is weighed by itself.
SEGSORT_DEVICE f64 interpolate(f64 low, f64 high, f64 weight) {
  constexpr f64 kGreatest = 0x1.fffffffffffffp1023;
  if (low == high) return low;
  const f64 distance = high - low;
  if (distance < -kGreatest || distance > kGreatest)
    return simt::multiply(low, 1 - weight) + simt::multiply(high, weight);
  return weight < 0.5 ? low + simt::multiply(distance, weight) : high - simt::multiply(distance, 1 - weight);
}

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.answer.threads;
  static constexpr int kResidentThreads = Job::kPolicy.answer.resident_threads;

  using Storage = NoStorage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) {
    const int k = job.window().count();
    for_each_index_in_warps<kThreads>(job.args().segments.count * k, [&](i64 output, bool exists) {
      const bool is_valid = exists && write(job, read_segment(job, output / k), int(output % k), output);
      OutputBits::of(job.args()).write_each(lane_index(), exists, output, is_valid);
    });
  }

 private:
  using Window = typename Job::Window;

  // Returns whether the segment has the i-th wanted rank.
  static SEGSORT_DEVICE bool write(const Job& job, const Segment& segment, int i, i64 output) {
    const i64 keys = segment.length - counted_nulls(job.args(), segment.index, segment.length);
    const auto sorted = job.source(kSpare);
    Neighbours ranks = job.window().at(i, keys);
    int place = i * Window::kPlacesPerRank;
    const auto index_of = [&](i64 rank, int its_place) {
      const bool was_on_chip = segment.length <= job.params.classes.pieced;
      return was_on_chip ? job.window().first_place_of(segment.index) + its_place : segment.begin + rank;
    };
    if constexpr (Window::kPropagatesNans) {
      const int last = job.window().places() - 1;
      if (ranks.low >= 0 &&
          job.order().radix_key_at(sorted.keys(), index_of(keys - 1, last)) == Job::Order::Encoding::kGreatest) {
        ranks = {keys - 1};
        place = last;
      }
    }

    if constexpr (Window::kInterpolates) {
      using Result = typename Job::Result;
      const auto at = [&](i64 rank) {
        return number_in(cell_of(sorted.keys()[index_of(rank, place + int(rank - ranks.low))]));
      };
      const f64 exact = ranks.low < 0 ? 0 : interpolate(at(ranks.low), at(ranks.high), ranks.weight);
      const Result rounded = exact == exact ? Result(exact) : quiet_nan<Result>();
      auto* results = simt::global(static_cast<Result*>(job.args().answer.results));
      results[output] = ranks.low < 0 ? job.template fill<Result>() : rounded;
    } else if (ranks.low < 0) {
      job.write_unused(output);
    } else {
      move_items(sorted, job.sink(kOutput), {index_of(ranks.low, place)}, {{true, 0, output}});
    }
    return ranks.low >= 0;
  }

  template <class Bits>
  static SEGSORT_DEVICE f64 number_in(Bits key) {
    constexpr int kUnusedBits = 64 - 8 * int{sizeof(typename Job::Key)};
    if constexpr (Job::kKeyNumber == Number::kFloat) return Job::Order::Encoding::value_of(key);
    return Job::kKeyNumber == Number::kSigned ? f64(i64(u64{key} << kUnusedBits) >> kUnusedBits) : f64(key);
  }

  // Arithmetic gives other NaNs on other machines.
  template <class Real>
  static SEGSORT_DEVICE Real quiet_nan() {
    return simt::bit_cast<Real>(Unsigned<sizeof(Real)>(sizeof(Real) == 4 ? 0x7fc00000 : 0x7ff8000000000000));
  }
};

}  // namespace segsort::quantiles
