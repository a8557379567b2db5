// The first step of a round: choose a threshold that a few more keys than are wanted will reach.
#pragma once

#include "block/merge_sort.cuh"
#include "passes/filter/sieve.cuh"
#include "thread/sample.h"

namespace segsort::filter {

template <class Job>
class Guess {
  using Threshold = ThresholdOf<Job>;
  using Value = typename Threshold::Value;
  static constexpr FilterPolicy kPolicy = Job::kPolicy.filter;

  struct Less {
    typename Job::Order order;
    typename Job::Source::Keys keys;

    SEGSORT_DEVICE bool operator()(Value a, Value b) const { return Threshold::less(order, keys, a, b); }
  };
  using SampleSort = MergeSort<Job::kPolicy.merge_sort, kPolicy.samples_per_thread, Ties::kFree, Value, Less>;

 public:
  using Storage = typename SampleSort::template Storage<kPolicy.threads>;

  static SEGSORT_DEVICE void run(const Job& job, const Team& team, Storage& storage, int round, u32 index) {
    const Tables& tables = job.params.filter;
    SieveOf<Job>& sieve = sieves_of(job)[index];
    simt::trace(round == 0 ? Path::kFilterFirstRound : Path::kFilterLaterRound);
    if (round == 0 && team.thread() == kPolicy.threads - 1) {
      sieve.spare_begin = Job::Window::kMayDrop
                              ? i64(simt::atomic_add(&tables.counters->spare_items, u64(room_for<Job>(sieve.part))))
                              : sieve.part.begin;
    }
    list_chunks(team, tables.sieve_of_chunk, sieve.chunks, index);
    zero_counts(team, counts_of(tables, sieve.chunks), sieve.chunks.count << kCountRowBits);
    const Value threshold =
        Job::Window::kMayDrop && round == 0 ? from_sample(job, team, storage, sieve.part) : after_miss(sieve);
    if (team.thread() == 0) {
      sieve.threshold = threshold;
      sieve.in_round = !sieve.settled;
    }
  }

 private:
  // Ends with a barrier.
  static SEGSORT_DEVICE Value from_sample(const Job& job, const Team& team, Storage& storage, const Part& segment) {
    const auto source = job.source_around(kInput, segment.begin);
    const Less less{job.order(), source.keys()};
    const int samples = segment.length < kPolicy.many_samples_from ? kPolicy.few_samples : kPolicy.many_samples;
    const float mean = float(samples) * simt::divide_roughly(float(segment.kept), float(segment.length));
    const int rank = int(mean + kPolicy.deviations * simt::square_root_roughly(mean) + kPolicy.extra_ranks);
    const i64 stride = segment.length / samples;
#pragma unroll kPolicy.samples_in_flight
    for (int i = team.thread(); i < samples; i += kPolicy.threads) {
      const i64 index = segment.begin + sample_position(i, stride);
      const bool is_null = source.validity().template null_bits<1>(index, 1) != 0;
      storage.elements[i] = is_null ? Threshold::kNone : Threshold::at(less.order, less.keys, index);
    }
    team.sync();
    SampleSort(team, storage.elements, nullptr, {0, samples, samples}, less).sort();
    return rank < samples ? storage.elements[rank] : Threshold::kNone;
  }

  // Radix keys are bisected, and a comparator lets all keys pass.
  static SEGSORT_DEVICE Value after_miss(const SieveOf<Job>& sieve) {
    return Threshold::kMayMissAgain ? sieve.low + (sieve.high - sieve.low) / 2 : Threshold::kNone;
  }
};

}  // namespace segsort::filter
