// Keys that defeat a scale of the bucket sort tend to do so in piece after piece, so a team then only tries that one
// now and again.
#pragma once

#include "block/team.cuh"
#include "policy.h"

namespace segsort::pieces {

// Each warp has a copy, in shared memory, and those of a team agree.
template <u32 kFailuresToGiveUp, u32 kRetryPeriod>
class ScaleRecord {
 public:
  SEGSORT_DEVICE bool worth_trying() const {
    const u32 failures = simt::uniform(int(failures_));
    const bool tries = failures < kFailuresToGiveUp || failures % kRetryPeriod == 0;
    if (!tries) simt::trace("pieces: scale not tried");
    return tries;
  }

  SEGSORT_DEVICE bool just_failed() const { return simt::uniform(int(failures_)) != 0; }

  // For a whole warp.
  SEGSORT_DEVICE void note(bool sorted) { set((failures_ + 1) * (sorted ? 0 : 1)); }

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

// The sampled scale is tried only after the even one, and so is noted only then.
template <class RadixKey, PiecesPolicy kPolicy>
struct BucketRecord {
  ScaleRecord<kPolicy.failures_to_give_up, kPolicy.even_retry_period> even;
  ScaleRecord<kPolicy.failures_to_give_up, kPolicy.sampled_retry_period> sampled;
  Bounds<RadixKey> bounds;  // of the piece. They would otherwise take registers all through the first sort

  // They can be read once even.note() has followed.
  SEGSORT_DEVICE void keep(Bounds<RadixKey> of_piece) {
    if (lane_index() == 0) bounds = of_piece;
  }

  SEGSORT_DEVICE bool both_just_failed() const { return even.just_failed() && sampled.just_failed(); }

  SEGSORT_DEVICE void clear() {
    even.set(0);
    sampled.set(0);
  }

  SEGSORT_DEVICE void agree(int block_threads) {
    even.agree(block_threads);
    sampled.agree(block_threads);
  }
};

}  // namespace segsort::pieces
