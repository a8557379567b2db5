// How a long segment is cut into runs of equal length, each of which fits on chip.
#pragma once

#include "simt/simt.cuh"

namespace segsort::rank_runs {

template <u32 kLongestRun>
class Runs {
 public:
  SEGSORT_DEVICE explicit Runs(u32 segment_length)
      : segment_length_(segment_length),
        count_(ceil_div(segment_length_, kLongestRun)),
        length_(ceil_div(segment_length_, count_)) {}

  SEGSORT_DEVICE u32 count() const { return count_; }
  SEGSORT_DEVICE u32 longest() const { return length_; }
  SEGSORT_DEVICE u32 begin(u32 run) const { return lesser(run * length_, segment_length_); }
  SEGSORT_DEVICE u32 length(u32 run) const { return begin(run + 1) - begin(run); }

 private:
  u32 segment_length_;
  u32 count_;
  u32 length_;
};

}  // namespace segsort::rank_runs
