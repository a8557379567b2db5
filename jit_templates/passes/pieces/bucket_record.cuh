// Keys that defeat a scale of the bucket sort tend to do so in piece after piece, so a team then only tries that one
// now and again.
#pragma once

#include "block/team.cuh"
#include "policy.h"

namespace segsort::pieces {

// In the order in which they are tried. Each costs more than the one before, and serves more kinds of keys.
// A selection of a few ranks has the first two, and keeps its own record of them.
enum Scale { kEven, kOctaves, kPivots, kScales, kSelectEvenly = kScales, kSelectByOctaves };

// Each warp has a copy, in shared memory, and those of a team agree. Every call is for a whole warp.
template <class RadixKey, PiecesPolicy kPolicy, int kRecorded>
class BucketRecord {
 public:
  // Of the piece. They would otherwise take registers all through a sort.
  Bounds<RadixKey> bounds;

  SEGSORT_DEVICE void keep(Bounds<RadixKey> of_piece) {
    if (lane_index() == 0) bounds = of_piece;
    simt::sync_warp();
  }

  SEGSORT_DEVICE bool worth_trying(int scale) const {
    const u32 failures = simt::uniform(int(failures_[scale]));
    const bool tries = failures < kFailuresToGiveUp || failures % kPolicy.retry_period == 0;
    if (!tries) simt::trace("pieces: scale not tried");
    return tries;
  }

  // For each scale that a piece comes to, tried or not.
  SEGSORT_DEVICE void note(int scale, bool sorted) { set(scale, sorted ? 0 : failures_[scale] + 1); }

  SEGSORT_DEVICE bool all_just_failed() const {
    return simt::ballot(failures_[lesser(lane_index(), kScales - 1)] == 0) == 0;
  }

  SEGSORT_DEVICE void clear() {
    for (int scale = 0; scale < kRecorded; ++scale) set(scale, 0);
  }

  // For the whole block, before it forms new teams. Also a barrier.
  SEGSORT_DEVICE void agree(int block_threads) {
#pragma unroll
    for (int scale = 0; scale < kRecorded; ++scale) {
      const int failing = simt::barrier_count(0, block_threads, failures_[scale] >= kFailuresToGiveUp);
      set(scale, 2 * failing > block_threads ? kFailuresToGiveUp : 0);
    }
  }

 private:
  static constexpr u32 kFailuresToGiveUp = kPolicy.failures_to_give_up;

  SEGSORT_DEVICE void set(int scale, u32 failures) {
    simt::sync_warp();
    if (lane_index() == 0) failures_[scale] = failures;
    simt::sync_warp();
  }

  u32 failures_[kRecorded];
};

}  // namespace segsort::pieces
