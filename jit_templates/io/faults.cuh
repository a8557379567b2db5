// Reports faulty segments. Every dispatch has a pass that does so for all of them, before its other work; to the rest
// they are merely empty.
#pragma once

#include "io/segments.cuh"
#include "warp/collectives.cuh"

namespace segsort {

SEGSORT_DEVICE const char* complaint_about(u32 faults) {
  return faults >= kFaultOverlap        ? "segments must not overlap"
         : faults >= kFaultIdOutOfRange ? "a segment's id must be from 0 to num_segments - 1"
         : faults >= kFaultIdDecreases  ? "segments' ids must not decrease"
         : faults >= kFaultNegativeSize ? "a segment's size must not be negative"
         : faults >= kFaultDecreasing   ? "offsets must not decrease"
         : faults == kFaultTooLong      ? "a segment must not be longer than its row, or than the longest promised"
                                        : "a segment must lie within the items";
}

// For a whole warp: reports any lane's faults to the caller's word, or else by stopping the stream.
SEGSORT_DEVICE void report_faults(const Arguments& args, u32 faults, i64 index, const char* complaint = nullptr) {
  const u32 faulty = simt::ballot(faults != 0);
  if (faulty == 0) return;
  if (args.segments.faults == nullptr)
    simt::fail(lane_index() == lowest_bit(faulty), complaint != nullptr ? complaint : complaint_about(faults), index);
  if (args.segments.faults != nullptr && faults != 0) simt::atomic_or(args.segments.faults, faults);
}

SEGSORT_DEVICE void report_faulty_ids(const Arguments& args, bool has_any, i64 row) {
  report_faults(args, has_any ? kFaultIdOutOfRange : 0, row, "a row has a group id of num_groups or more");
}

// A warp's share of the segments: `size` of them from `first`, and as many again after every `step`.
struct Batches {
  i64 first;
  i64 step;
  int size;

  // Lane i has segment i of a batch, if there is one.
  template <class Job>
  SEGSORT_DEVICE bool has_segment(const Job& job, i64 from) const {
    return lane_index() < size && from + lane_index() < job.args().segments.count;
  }

  template <class Job>
  SEGSORT_DEVICE void report(const Job& job) const {
    report(job, first, 0);
  }

  // Reports all faults, and then calls visit(the index of a batch's first segment, this lane's segment) for each.
  // Most warps have one batch, so that is read once for both.
  template <class Job, class Visit>
  SEGSORT_DEVICE void for_each(const Job& job, Visit visit) const {
    const auto read = [&](i64 from) {
      constexpr GivenSegment kNone{0, 0, kFaultReported};  // which gets neither work nor a report
      return has_segment(job, from) ? job.segments()[from + lane_index()] : kNone;
    };
    GivenSegment given = read(first);
    report(job, first + step, given.faults);
#pragma unroll 1
    for (i64 from = first; from < job.args().segments.count; given = read(from += step)) {
      if constexpr (Job::Segments::kHaveOneLength) given = read(from);  // which is cheaper than to keep it
      visit(from, segment_of(job, from + lane_index(), given));
    }
  }

  // Of all warps of a grid, or of so many of its blocks.
  template <int kThreads>
  static SEGSORT_DEVICE Batches of_warp(int size, u32 block = simt::block_index(), u32 blocks = simt::block_count()) {
    constexpr int kWarps = kThreads / kWarpSize;
    return {i64{block * kWarps + simt::warp_index()} * size, i64{blocks} * kWarps * size, size};
  }

 private:
  // The faults that this lane has found in the first batch, and all from a later one on. The report is outside all
  // loops: see simt::fail().
  template <class Job>
  SEGSORT_DEVICE void report(const Job& job, i64 from, u32 faults) const {
    if constexpr (!Job::Segments::kHaveOneLength) {
      if (job.args().segments.all_reported) return;
      faults &= ~kFaultReported;
      i64 faulty = first + lane_index();
#pragma unroll 1
      for (; from < job.args().segments.count; from += step) {
        const i64 index = from + lane_index();
        if (!has_segment(job, from)) continue;
        const u32 its = job.segments()[index].faults & ~kFaultReported;
        faulty = its > faults ? index : faulty;  // the complaint is about the highest bit
        faults |= its;
      }
      report_faults(job.args(), faults, faulty);
    }
  }
};

}  // namespace segsort
