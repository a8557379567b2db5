// Ends a top-k that leaves out nulls and perhaps NaNs, which the sorted copy has last. A thread has one of its places.
#pragma once

#include "grid/indices.cuh"
#include "grid/running_sums.cuh"
#include "io/mover.cuh"
#include "io/segments.cuh"
#include "io/validity.cuh"
#include "policy.h"
#include "thread/search.cuh"

namespace segsort::found {

template <class Job>
struct Kernel {
  static constexpr AnswerPolicy kPolicy = Job::kPolicy.answer;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;

  using Starts = RunningSums<kThreads, kPolicy.segments_per_thread>;
  using Storage = typename Starts::Storage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.found;
    const i64 segments = job.args().segments.count;
    if (tables.step == Step::kClear) {
      for_each_index<kThreads>(segments / kPolicy.batch_segments() + 2, [&](i64 i) { tables.chain[i] = 0; });
    } else if (tables.step == Step::kCount) {
      Starts::write(storage, Chain(tables.chain), segments, tables.starts, [&](i64 segment) {
        return first_true<i64>(0, keys_of(job, segment),
                               [&](i64 i) { return is_nan(job, segment * job.args().top_k.k + i); });
      });
    } else {
      tables.starts != nullptr ? pack(job, segments) : pad(job, segments);
    }
  }

 private:
  static SEGSORT_DEVICE i64 keys_of(const Job& job, i64 index) {
    const Segment segment = read_segment(job, index);
    return segment.kept == 0 ? 0
                             : lesser(segment.kept, segment.length - counted_nulls(job.args(), index, segment.length));
  }

  static SEGSORT_DEVICE bool is_nan(const Job& job, i64 place) {
    if constexpr (Job::kOmitsNans)
      return job.order().radix_key_at(job.source(kSpare).keys(), place) == Job::Order::Encoding::kGreatest;
    return false;
  }

  static SEGSORT_DEVICE void move(const Job& job, bool happens, i64 place, i64 output) {
    if (happens) move_items(job.source(kSpare), job.sink(kOutput), {place}, {{true, 0, output}});
  }

  static SEGSORT_DEVICE void pad(const Job& job, i64 segments) {
    const i64 k = job.args().top_k.k;
    for_each_index_in_warps<kThreads>(segments * k, [&](i64 place, bool exists) {
      const bool is_found = exists && place % k < keys_of(job, place / k) && !is_nan(job, place);
      move(job, is_found, place, place);
      const bool is_filled = exists && !is_found && job.params.found.fills;
      if (is_filled) job.write_unused(place);
      OutputBits::of(job.args()).write_each(lane_index(), is_found, place, true);
    });
  }

  static SEGSORT_DEVICE void pack(const Job& job, i64 segments) {
    using Offset = typename Job::Result;
    const auto* const starts = reinterpret_cast<const i64*>(job.params.found.starts);
    const AnswerArguments& answer = job.args().answer;
    const i64 k = job.args().top_k.k;
    for_each_index<kThreads>(segments + 1, [&](i64 i) { static_cast<Offset*>(answer.offsets)[i] = Offset(starts[i]); });
    for_each_index<kThreads>(segments * k, [&](i64 place) {
      const i64 output = starts[place / k] + place % k;
      move(job, output < lesser(starts[place / k + 1], answer.outputs), place, output);
    });
    if (job.params.found.fills)
      for_each_index<kThreads>(answer.outputs - starts[segments],
                               [&](i64 i) { job.write_unused(starts[segments] + i); });
  }
};

}  // namespace segsort::found
