// How a pass finds its segments with no list: like the planner it reads them all, a batch for each warp.
#pragma once

#include "io/segments.cuh"
#include "warp/collectives.cuh"

namespace segsort {

// Calls visit(lanes, segment_of) for each batch. The lanes in that mask have a segment that is longer than `above` and
// at most `up_to`, and segment_of(lane) gives it to any other. Rows all belong to the pass that is launched for them.
template <int kThreads, class Job, class Visit>
SEGSORT_DEVICE void for_each_batch(const Job& job, int batch, int above, int up_to, Visit visit) {
  constexpr int kWarps = kThreads / kWarpSize;
  const i64 segments = job.args().segments.count;
#pragma unroll 1
  for (i64 first = i64{simt::block_index() * kWarps + simt::warp_index()} * batch; first < segments;
       first += i64{simt::block_count()} * kWarps * batch) {
    const int lane = lane_index();
    const Segment own = lane < batch && first + lane < segments ? read_segment(job, first + lane) : Segment{};
    const bool is_ours = own.length > 0 && (Job::Segments::kAreRows || (above < own.length && own.length <= up_to));
    visit(simt::ballot(is_ours), [&](int owner) {
      return Segment{first + owner, broadcast(own.begin, owner), broadcast(int(own.length), owner),
                     broadcast(int(own.kept), owner)};
    });
  }
}

}  // namespace segsort
