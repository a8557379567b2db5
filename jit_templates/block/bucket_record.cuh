// Keys that defeat the buckets tend to do so in piece after piece, so a team then only tries them now and again.
#pragma once

#include "block/team.cuh"

namespace segsort {

// Each warp has a copy, in shared memory, and those of a team agree.
class BucketRecord {
 public:
  SEGSORT_DEVICE bool worth_trying() const {
    const u32 failures = simt::uniform(int(failures_));
    return failures < kPatience || failures % kRetryPeriod == 0;
  }

  SEGSORT_DEVICE bool just_failed() const { return simt::uniform(int(failures_)) != 0; }

  // For a whole warp.
  SEGSORT_DEVICE void note(bool sorted) { set(sorted ? 0 : failures_ + 1); }

  // For the whole block, before it forms new teams. Also a barrier.
  SEGSORT_DEVICE void agree() {
    const int failing = simt::barrier_count(0, kBlock.threads, failures_ >= kPatience);
    set(2 * failing > kBlock.threads ? kPatience : 0);
  }

  SEGSORT_DEVICE void set(u32 failures) {
    simt::sync_warp();
    if (lane_index() == 0) failures_ = failures;
    simt::sync_warp();
  }

 private:
  static constexpr u32 kPatience = 2;
  static constexpr u32 kRetryPeriod = 16;

  u32 failures_;
};

}  // namespace segsort
