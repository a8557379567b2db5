// Top-k for a small k, with a warp for each segment. It needs no list: like the planner it reads all segments, a batch
// for each warp, and takes those whose length is its own.
#pragma once

#include "passes/pick/picker.cuh"
#include "passes/pick/tables.h"

namespace segsort::pick {

template <class Job>
struct Kernel {
  static constexpr PickPolicy kPolicy = Job::kPolicy.pick;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kWarps = kThreads / kWarpSize;

  using Storage = typename Picker<Job>::Storage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const LengthClasses& classes = job.params.classes;
    const i64 segments = job.args().segments.count;
    const int batch = job.params.pick.segments_per_warp;
    const int warp = simt::warp_index();
#pragma unroll 1
    for (i64 first = i64{simt::block_index() * kWarps + warp} * batch; first < segments;
         first += i64{simt::block_count()} * kWarps * batch) {
      const int lane = lane_index();
      const Segment own = lane < batch && first + lane < segments ? read_segment(job, first + lane) : Segment{};
      const bool is_in_class = classes.binned < own.length && own.length <= classes.picked;
      const bool is_ours = own.length > 0 && (Job::Segments::kAreRows || is_in_class);
      for_each_lane_where(is_ours, [&](int owner) {
        const Segment segment{first + owner, broadcast(own.begin, owner), simt::uniform(broadcast(int(own.length), owner)),
                              simt::uniform(broadcast(int(own.kept), owner))};
        Picker<Job>(job, segment, storage, warp).run();
      });
    }
  }
};

}  // namespace segsort::pick
