// What a team has learned of its keys. A step that does not spread them tends to fail in piece after piece, so the team
// then takes it only now and again.
#pragma once

#include "block/team.cuh"

namespace segsort {

// Each costs more than the one before, and serves more kinds of keys.
enum SpreadStep { kEven, kOctaves, kZoom, kNoStep };

// Counts each step's failures in a row. Each warp has a copy in shared memory, where a lane looks after each step, and
// those of a team agree. Every call is for a whole warp.
class SpreadRecord {
 public:
  // A bit for each.
  SEGSORT_DEVICE u32 worth_trying() {
    const u32 worth = simt::ballot(own() < kFailuresToGiveUp || own() == kRetryPeriod) & low_bits(kNoStep);
    if (worth != low_bits(kNoStep)) simt::trace(Path::kSpreadStepNotTried);
    return worth;
  }

  // Those before the one that has served a piece have failed, whether they were tried or not. A count starts its
  // period again after each retry.
  SEGSORT_DEVICE void note(int served) {
    const int step = lane_index();
    const int failures = failures_[step];
    const int one_more = failures == kRetryPeriod ? kFailuresToGiveUp : failures + 1;
    failures_[step] = u8(step < served ? one_more : step == served ? 0 : failures);
  }

  // A second zoom counts as a failure. But after octaves it does not, since a zoom does better with none before it.
  SEGSORT_DEVICE void note_success(u32 tried, int served) {
    note(tried >> kOctaves == 3 ? lesser<int>(served, kZoom) : served);
  }

  SEGSORT_DEVICE void clear() { own() = 0; }
  SEGSORT_DEVICE void follow(SpreadRecord& other) { own() = other.own(); }

  // For the whole block, before it forms new teams. Also a barrier.
  SEGSORT_DEVICE void agree(int block_threads) {
    u8 agreed = 0;
#pragma unroll
    for (int step = 0; step < kNoStep; ++step) {
      const bool is_own = lane_index() == step;
      const int failing = simt::uniform(simt::barrier_count(0, block_threads, is_own && own() >= kFailuresToGiveUp));
      agreed = is_own && 2 * failing * kWarpSize > block_threads ? kFailuresToGiveUp : agreed;
    }
    own() = agreed;
  }

 private:
  static constexpr int kFailuresToGiveUp = 2;
  static constexpr int kRetryPeriod = 32;  // pieces

  SEGSORT_DEVICE u8& own() { return failures_[lane_index()]; }

  u8 failures_[kWarpSize];
};

// All that a warp keeps in shared memory for its pieces.
template <class RadixKey>
struct WarpRecord {
  SpreadRecord sorts;
  SpreadRecord selections;
  Bounds<RadixKey> bounds;  // of the piece. They would otherwise take registers all through a sort

  SEGSORT_DEVICE void keep(Bounds<RadixKey> of_piece) {
    if (lane_index() == 0) bounds = of_piece;
    simt::sync_warp();
  }
};

}  // namespace segsort
