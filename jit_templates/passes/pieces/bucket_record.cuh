// Keys that defeat the bucket sort tend to do so in piece after piece, so a team then only tries it now and again.
#pragma once

#include "warp/collectives.cuh"

namespace segsort::pieces {

// Each warp has a copy, in shared memory, and those of a team agree.
template <u32 kFailuresToGiveUp, u32 kRetryPeriod>
class BucketRecord {
 public:
  SEGSORT_DEVICE bool worth_trying() const {
    const u32 failures = simt::uniform(int(failures_));
    const bool tries = failures < kFailuresToGiveUp || failures % kRetryPeriod == 0;
    if (!tries) simt::trace("pieces: buckets not tried");
    return tries;
  }

  SEGSORT_DEVICE bool just_failed() const { return simt::uniform(int(failures_)) != 0; }

  // For a whole warp.
  SEGSORT_DEVICE void note(bool sorted) { set(sorted ? 0 : failures_ + 1); }

  // For the whole block, before it forms new teams. Also a barrier.
  SEGSORT_DEVICE void agree(int block_threads) {
    const int failing = simt::barrier_count(0, block_threads, failures_ >= kFailuresToGiveUp);
    set(2 * failing > block_threads ? kFailuresToGiveUp : 0);
  }

  SEGSORT_DEVICE void set(u32 failures) {
    simt::sync_warp();
    if (lane_index() == 0) failures_ = failures;
    simt::sync_warp();
  }

 private:
  u32 failures_;
};

}  // namespace segsort::pieces
