// How a pass finds its segments with no list: like the planner it reads them all, a batch for each warp.
#pragma once

#include "io/faults.cuh"

namespace segsort {

// Calls visit(lanes, segment_of) for each batch. The lanes in that mask have a segment that is longer than `above` and
// at most `up_to`, and segment_of(lane) gives it to any other. Rows all belong to the pass that is launched for them.
template <int kThreads, class Job, class Visit>
SEGSORT_DEVICE void for_each_batch(const Job& job, int batch, int above, int up_to, Visit visit) {
  Batches::of_warp<kThreads>(batch).for_each(job, [&](i64 first, const Segment& own) {
    const bool is_ours = own.length > 0 && (Job::Segments::kAreRows || (above < own.length && own.length <= up_to));
    visit(simt::ballot(is_ours), [&](int owner) {
      return Segment{first + owner, shuffle(own.begin, owner), shuffle(int(own.length), owner),
                     shuffle(int(own.kept), owner)};
    });
  });
}

}  // namespace segsort
