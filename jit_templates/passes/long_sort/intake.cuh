// Lists ranges for a round.
#pragma once

#include "io/segments.cuh"
#include "passes/long_sort/tables.h"

namespace segsort::long_sort {

// What the steps of one round share.
template <class Job>
struct RoundView {
  Job job;
  int number;

  SEGSORT_DEVICE const Tables& tables() const { return job.params.long_sort; }
  SEGSORT_DEVICE Round& taken() const { return simt::global(tables().counters)->rounds[number & 1]; }
  SEGSORT_DEVICE u64& ranges() const {
    return *simt::global(number == 0 ? &tables().counters->segments : &taken().ranges);
  }
  SEGSORT_DEVICE Range& range(u64 index) const { return simt::global(tables().ranges[number & 1])[index]; }
  SEGSORT_DEVICE u16* coarse_starts() const { return simt::global(tables().coarse_starts[number & 1]); }
  SEGSORT_DEVICE RoundView next() const { return {job, number + 1}; }
  SEGSORT_DEVICE RoundView previous() const { return {job, number - 1}; }

  // For one thread.
  SEGSORT_DEVICE void add(const Part& part, SegmentKeys segment, Place place, u32 stalls) const {
    range(simt::atomic_add(&ranges(), u64{1})) = {part, segment, place, stalls};
  }

  // The first and the last of these places that the window looks at, counted from the first. They cross if it looks at
  // none.
  SEGSORT_DEVICE Bounds<i64> wanted(SegmentKeys segment, const Part& part) const {
    if constexpr (Job::Window::kMaySkip)
      return job.window().wanted(part.begin - segment.begin, part.length, segment.count);
    return {0, part.kept - 1};
  }
  SEGSORT_DEVICE bool wants(SegmentKeys segment, const Part& part) const {
    const Bounds<i64> places = wanted(segment, part);
    return places.low <= places.high;
  }

  // Not after a stall, whose random sample would change the order from run to run.
  SEGSORT_DEVICE bool takes_unsorted(const Range& range, const Part& part) const {
    const bool takes = job.window().takes_unsorted(part) && range.stalls == 0;
    if (takes) simt::trace(Path::kLongSortUnsorted);
    return takes;
  }
};

// After a stall the sample is drawn at random, and with any order the chance of another is far below 2^-50. So a
// comparator that stalls a range so often is no order.
inline constexpr u32 kMostStallsOfAnOrder = 16;

SEGSORT_DEVICE u32 stalls_of(const Range& range, i64 bucket_length) {
  return range.stalls + (bucket_length > range.part.length / 2 ? 1 : 0);
}

// Whether another round cannot help a bucket: its keys are no order, or a faulty segment is changing them.
template <class Job>
SEGSORT_DEVICE bool is_hopeless(const Range& range, i64 bucket_length) {
  return bucket_length == range.part.length || (!Job::Order::kHasRadixKeys && range.stalls == kMostStallsOfAnOrder);
}

// passes/plan/kernel.cuh says what an intake is.
struct Intake {
  static constexpr bool kListsPiecesFromSpare = false;
  static constexpr bool kListsPiecesToSpare = false;

  template <class Job>
  static SEGSORT_DEVICE void add(const Job& job, int /*lane*/, const Part& part, Place place, bool has_part) {
    if (has_part) RoundView<Job>{job, 0}.add(part, {part.begin, part.length}, place, 0);
  }
};

}  // namespace segsort::long_sort
