// Takes the items at the wanted ranks from the sorted copy, or interpolates between two. A thread has one output.
#pragma once

#include "grid/indices.cuh"
#include "io/between.cuh"
#include "io/mover.cuh"
#include "io/segments.cuh"
#include "io/validity.cuh"
#include "passes/cumulate/search.cuh"
#include "policy.h"
#include "window/some_ranks.cuh"

namespace segsort::quantiles {

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.answer.threads;
  static constexpr int kResidentThreads = Job::kPolicy.answer.resident_threads;

  using Storage = NoStorage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) {
    const int k = Window{job.args()}.count();
    if (job.params.quantiles.listed != nullptr) return list_wanted(job, k);
    for_each_index_in_warps<kThreads>(job.args().segments.count * k, [&](i64 output, bool exists) {
      const bool is_valid = exists && write(job, read_segment(job, output / k), int(output % k), output);
      OutputBits::of(job.args()).write_each(lane_index(), exists, output, is_valid);
    });
  }

 private:
  using Window = typename Job::Quantiles;

  static SEGSORT_DEVICE void list_wanted(const Job& job, int k) {
    const auto [listed, first] = job.params.quantiles;
    const Numbers& fractions = job.args().answer.fractions;
    if (fractions.array == nullptr) {
      return for_each_index<kThreads>(lesser(k - first, kMostSelected), [&, to = listed + first](i64 i) {
        to[i] = Window{job.args()}.from_host().bits[i];
      });
    }
    for_each_index_in_warps<kThreads>(k, [&, to = listed](i64 i, bool exists) {
      const f64 fraction = exists ? fraction_at(fractions, i) : 0;
      const bool is_right = fraction >= 0 && fraction <= 1;  // a NaN is not
      const u32 wrong = simt::ballot(!is_right);
      if (wrong != 0) simt::fail(lane_index() == lowest_bit(wrong), "a quantile's fraction must be from 0 to 1", i);
      if (exists) to[i] = simt::bit_cast<u64>(wrong != 0 ? 0.0 : fraction);
    });
  }

  // Returns whether the segment has the i-th wanted rank.
  static SEGSORT_DEVICE bool write(const Job& job, const Segment& segment, int i, i64 output) {
    const Window window{job.args()};
    const i64 keys = segment.length - counted_nulls(job.args(), segment.index, segment.length);
    const auto sorted = job.source(kSpare);
    Neighbours ranks = window.at(i, keys);
    if constexpr (Job::kTraits.answer == Answer::kWeightedQuantiles)
      ranks = {cumulate::rank_by_weight(job, segment, keys, simt::bit_cast<f64>(window.bits_of(i)))};
    const int place = i * Window::kPlacesPerRank;
    const auto index_of = [&](i64 rank, int its_place) {
      const bool has_places = Job::Window::kMaySkip && segment.length <= job.params.classes.pieced;
      return has_places ? window.first_place_of(segment.index) + its_place : segment.begin + rank;
    };
    if constexpr (Window::kPropagatesNans) {
      if (ranks.low >= 0 &&
          job.order().radix_key_at(sorted.keys(), index_of(keys - 1, place)) == Job::Order::Encoding::kGreatest)
        ranks = {keys - 1};
    }

    if constexpr (Window::kInterpolates) {
      const i64 low = index_of(ranks.low, place);
      write_between(job, ranks, low, index_of(ranks.high, place + int(ranks.high - ranks.low)), output);
    } else if (ranks.low < 0) {
      job.write_unused(output);
    } else {
      move_items(sorted, job.sink(kOutput), {index_of(ranks.low, place)}, {{true, 0, output}});
    }
    return ranks.low >= 0;
  }

  // The neighbours are at these indices of the sorted copy.
  static SEGSORT_DEVICE void write_between(const Job& job, const Neighbours& ranks, i64 low, i64 high, i64 output) {
    using Result = typename Job::Result;
    const auto sorted = job.source(kSpare);
    const bool exists = ranks.low >= 0;
    const u64 lower = exists ? cell_of(sorted.keys()[low]) : 0;
    const u64 higher = exists ? cell_of(sorted.keys()[high]) : 0;
    const Between<Job> between{job.order()};
    if (exists) between.write(output, lower, higher, ranks.weight);
    if (!exists) between.result(output) = job.template fill<Result>();

    if constexpr (Job::Source::kHasValues) {
      using Weight = Choose<sizeof(Result) == 8, f64, f32>;
      auto* const weights = static_cast<Weight*>(job.args().answer.weights);
      const bool has_slope = exists && is_finite(between.number_in(lower)) && is_finite(between.number_in(higher));
      for (int side = 0; side < 2; ++side) {
        const i64 target = 2 * output + side;
        if (exists) {
          move_items(sorted, job.sink(kOutput), {side == 0 ? low : high}, {{true, 0, target}});
        } else {
          job.write_unused(target);
        }
        if (weights != nullptr) weights[target] = Weight(!has_slope ? 0 : side == 0 ? 1 - ranks.weight : ranks.weight);
      }
    }
  }
};

}  // namespace segsort::quantiles
