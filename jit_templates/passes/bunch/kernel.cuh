// Top-k for a very small k, with a few lanes for each short segment.
#pragma once

#include "passes/bunch/bunch.cuh"
#include "passes/bunch/tables.h"
#include "selection/batches.cuh"

namespace segsort::bunch {

template <class Job>
struct Kernel {
  static constexpr PickPolicy kPolicy = Job::kPolicy.pick;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;

  using Storage = typename Bunch<Job>::Storage[kThreads / kWarpSize];

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const LengthClasses& classes = job.params.classes;
    const int warp = simt::warp_index();
    for_each_batch<kThreads>(job, job.params.bunch.segments_per_warp, classes.binned, classes.bunched,
                             [&](u32 owners, auto segment_of) {
                               while (owners != 0) {
                                 // A group of lanes that is left without a segment repeats the first one's, and keeps
                                 // nothing of it.
                                 const u32 all = owners;
                                 u32 from_own = 0;
#pragma unroll
                                 for (int group = 0; group < Bunch<Job>::kSegments; ++group, owners &= owners - 1) {
                                   if (group == lane_index() / kPolicy.bunch_lanes) from_own = owners;
                                 }
                                 Segment segment = segment_of(lowest_bit(from_own != 0 ? from_own : all));
                                 if (from_own == 0) segment.kept = 0;
                                 Bunch<Job>(job, segment, storage[warp]).run();
                               }
                             });
  }
};

}  // namespace segsort::bunch
