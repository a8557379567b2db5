// Top-k for a small k, with a warp for each segment.
#pragma once

#include "passes/pick/picker.cuh"
#include "passes/pick/tables.h"
#include "selection/batches.cuh"

namespace segsort::pick {

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.pick.threads;
  static constexpr int kResidentThreads = Job::kPolicy.pick.resident_threads;

  using Storage = typename Picker<Job>::Storage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const LengthClasses& classes = job.params.classes;
    const int warp = simt::warp_index();
    for_each_batch<kThreads>(job, job.params.pick.segments_per_warp, classes.bunched, classes.picked,
                             [&](u32 owners, auto segment_of) {
                               for (; owners != 0; owners &= owners - 1) {
                                 Segment segment = segment_of(lowest_bit(owners));
                                 segment.length = simt::uniform(int(segment.length));
                                 segment.kept = simt::uniform(int(segment.kept));
                                 Picker<Job>(job, segment, storage, warp).run();
                               }
                             });
  }
};

}  // namespace segsort::pick
