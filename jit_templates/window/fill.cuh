// Writes the outputs of top-k that no item goes to: the caller's key, and position -1. One kernel of a dispatch
// does this once its own work is done.
#pragma once

#include "io/segments.cuh"
#include "warp/collectives.cuh"

namespace segsort {

// A warp's task is a batch of segments, or a slice of one if k is large.
template <int kThreads, class Job>
SEGSORT_DEVICE void fill_unused(const Job& job) {
  constexpr int kSlice = Job::kPolicy.outputs_per_fill;
  constexpr int kWarps = kThreads / kWarpSize;
  const i64 k = job.args().top_k.k;
  const i64 segments = job.args().segments.count;
  const int batch_bits = clamp(ceil_log2(kSlice) - ceil_log2(k), 0, 5);
  const int slice_bits = ceil_log2(ceil_div<i64>(k, kSlice));
  const i64 tasks = (((segments - 1) >> batch_bits) + 1) << slice_bits;
  const int lane = lane_index();
#pragma unroll 1
  for (i64 task = i64{simt::block_index()} * kWarps + simt::warp_index(); task < tasks;
       task += i64{simt::block_count()} * kWarps) {
    const i64 first = task >> slice_bits << batch_bits;
    const i64 slice = (task & ((i64{1} << slice_bits) - 1)) * kSlice;
    const int end = int(clamp<i64>(k - slice, 0, kSlice));
    const bool has_segment = lane < 1 << batch_bits && first + lane < segments;
    const int used = has_segment ? int(clamp<i64>(read_segment(job, first + lane).kept - slice, 0, end)) : end;
    for_each_lane_where(used < end, [&](int owner) {
      simt::trace(Path::kFill);
      const i64 target = job.window().target(first + owner, 0) + slice;
#pragma unroll 1
      for (int i = broadcast(used, owner) + lane; i < end; i += kWarpSize) job.write_unused(target + i);
    });
  }
}

}  // namespace segsort
