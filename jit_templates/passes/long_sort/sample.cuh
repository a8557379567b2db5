// The sample of a range.
#pragma once

#include "block/merge_sort.cuh"
#include "passes/long_sort/sampler.h"
#include "passes/long_sort/tables.h"

namespace segsort::long_sort {

// In shared memory, for a scale to be made from.
template <class Job>
struct Sample {
  static constexpr int kMost = Job::kPolicy.long_sort.most_samples();

  union {
    i64 indices[kMost];
    alignas(16) char room[kMost * greater(Job::kTraits.radix_key_size(), 8)];  // once the keys are read
  };
  int count;
  Place place;
  i64 begin;  // of the range

  SEGSORT_DEVICE auto keys(const Job& job) const { return job.source_around(place, begin).keys(); }
};

// The scalars of a sample of radix keys, in a team's registers.
template <class Job>
struct SampledKeys {
  using Encoding = typename Job::Order::Encoding;
  using RadixKey = typename Encoding::RadixKey;
  static constexpr int kEach = Job::kPolicy.long_sort.samples_per_thread;

  const Team& team;
  Encoding encoding;
  int count;
  Stripe<RadixKey, kEach> scalars;
  Bounds<RadixKey> bounds{Encoding::kGreatest, 0};

  // Also a barrier, after which the sample's room is free.
  SEGSORT_DEVICE SampledKeys(const Job& job, const Team& its_team, const Sample<Job>& sample)
      : team(its_team), encoding(job.order().encoding()), count(simt::uniform(sample.count)) {
    const auto keys = sample.keys(job);
#pragma unroll
    for (int i = 0; i < kEach; ++i)
      scalars[i] = job.order().scalar_at(keys, sample.indices[lesser(i * team.threads() + team.thread(), count - 1)]);
#pragma unroll
    for (const RadixKey scalar : scalars.at)
      bounds = {lesser(bounds.low, encoding.encode(scalar)), greater(bounds.high, encoding.encode(scalar))};
    bounds = team.combine(bounds);
  }

  // Calls visit(index, scalar) for this thread's.
  template <class Visit>
  SEGSORT_DEVICE void for_each(Visit visit) const {
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (const int index = i * team.threads() + team.thread(); index < count) visit(index, scalars[i]);
    }
  }

  // Their radix keys. It ends with a barrier.
  SEGSORT_DEVICE void sort_into(RadixKey* sorted) const {
    for_each([&](int index, RadixKey scalar) { sorted[index] = encoding.encode(scalar); });
    team.sync();
    MergeSort<Job::kPolicy.merge_sort, kEach, Ties::kFree, RadixKey>(team, sorted, nullptr, {0, count, count}).sort();
  }
};

}  // namespace segsort::long_sort
