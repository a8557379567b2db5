// Keys that defeat a scale of the bucket sort tend to do so in piece after piece, so a team then only tries that one
// now and again.
#pragma once

#include "block/team.cuh"
#include "policy.h"

namespace segsort::pieces {

// In the order in which they are tried. Each costs more than the one before, and serves more kinds of keys.
enum Scale { kEven, kOctaves, kPivots, kNoScale };

// Counts the failures in a row of each of the first kScales scales. Each warp has a copy in shared memory, where a lane
// looks after each scale, and those of a team agree. Every call is for a whole warp.
template <PiecesPolicy kPolicy, int kScales>
class ScaleRecord {
 public:
  // A bit for each.
  SEGSORT_DEVICE u32 worth_trying() {
    const u32 worth = simt::ballot(own() < kFailuresToGiveUp || own() == kPolicy.retry_period) & low_bits(kScales);
    if (worth != low_bits(kScales)) simt::trace(Path::kPiecesScaleNotTried);
    return worth;
  }

  // Those before the one that has served a piece have failed, whether they were tried or not. A count starts its
  // period again after each retry.
  SEGSORT_DEVICE void note(int served) {
    const int scale = lane_index();
    const int failures = failures_[scale];
    const int one_more = failures == kPolicy.retry_period ? kFailuresToGiveUp : failures + 1;
    failures_[scale] = u8(scale < served ? one_more : scale == served ? 0 : failures);
  }

  SEGSORT_DEVICE bool all_just_failed() { return (simt::ballot(own() == 0) & low_bits(kScales)) == 0; }

  SEGSORT_DEVICE void clear() { own() = 0; }
  SEGSORT_DEVICE void follow(ScaleRecord& other) { own() = other.own(); }

  // For the whole block, before it forms new teams. Also a barrier.
  SEGSORT_DEVICE void agree(int block_threads) {
    u8 agreed = 0;
#pragma unroll
    for (int scale = 0; scale < kScales; ++scale) {
      const bool is_own = lane_index() == scale;
      const int failing = simt::barrier_count(0, block_threads, is_own && own() >= kFailuresToGiveUp);
      agreed = is_own && 2 * failing * kWarpSize > block_threads ? kFailuresToGiveUp : agreed;
    }
    own() = agreed;
  }

 private:
  static constexpr int kFailuresToGiveUp = kPolicy.failures_to_give_up;

  SEGSORT_DEVICE u8& own() { return failures_[lane_index()]; }

  u8 failures_[kWarpSize];
};

template <class Job, class RadixKey = Unsigned<Job::kTraits.radix_key_size()>>
struct BucketRecord {
  ScaleRecord<Job::kPolicy.pieces, kNoScale> sorts;
  ScaleRecord<Job::kPolicy.pieces, Job::Window::kMaySkip ? kPivots : 0> selections;
  Bounds<RadixKey> bounds;  // of the piece. They would otherwise take registers all through a sort

  SEGSORT_DEVICE void keep(Bounds<RadixKey> of_piece) {
    if (lane_index() == 0) bounds = of_piece;
    simt::sync_warp();
  }

  SEGSORT_DEVICE void clear() {
    sorts.clear();
    selections.clear();
  }

  SEGSORT_DEVICE void agree(int block_threads) {
    sorts.agree(block_threads);
    selections.agree(block_threads);
  }
};

// Calls serves(scale) for those in the mask, in their order, until it returns true. Returns that one, or kNoScale.
SEGSORT_DEVICE int first_that_serves(u32 scales, auto serves) {
#pragma unroll 1
  for (; scales != 0; scales &= scales - 1) {
    if (serves(lowest_bit(scales))) return lowest_bit(scales);
  }
  return kNoScale;
}

}  // namespace segsort::pieces
