// Estimates where a key ranks among many, from a sorted sample of them. Each lane has a pivot and an equal share of the
// positions: some for the keys just below the pivot, some for those just above, and the rest for the pivot's own
// copies, which are spread by their input order. So a frequent key, with many pivots, spreads as evenly as any others.
#pragma once

#include "thread/row.cuh"
#include "warp/pivots.cuh"
#include "warp/tuning.h"

namespace segsort {

// Every call is for a whole warp.
template <RankEstimateTuning kTuning, class Key>
class RankEstimate {
 public:
  static constexpr int kBits = 24;  // of a position

  // A lane's pivot, between its neighbours in the sample. The first lane's must be the least key, and the last lane's
  // the greatest.
  static constexpr int kSamplesPerLane = 3;
  using Samples = Row<Key, kSamplesPerLane, 1>;

  SEGSORT_DEVICE explicit RankEstimate(const Samples& samples) : pivots_(samples[1]) {
    const int lane = lane_index();
    const float below = pivots_.reach_below();
    const float above = broadcast(below, (lane + 1) % kWarpSize);

    // At the edge of a cluster one reach is far longer than the other, and in a cluster with one pivot both are long.
    const float gap =
        least_but_zero(Distance<Key>::of(samples[1] - samples[0]), Distance<Key>::of(samples[2] - samples[1]));
    const float dense = least_but_zero(kTuning.even_reaches * least_but_zero(below, above), kTuning.even_gaps * gap);
    even_within_ = greater(lesser(below + above, dense), Distance<Key>::kOne);

    const u32 depth_below = depth(below, even_within_);
    const u32 depth_above = depth(above, even_within_);
    const auto of_sides = float((below > 0 ? kShareOfSide : 0) + (above > 0 ? kShareOfSide : 0));
    per_depth_ = u32(simt::divide_roughly(of_sides * 0x1p32F, float(greater(depth_below + depth_above, kShare))));

    const u32 starts_of_runs = simt::ballot(samples[1] != pivots_.previous()) | 1;
    const int first_of_run = bit_width(starts_of_runs & low_bits(lane + 1)) - 1;
    first_copy_ = simt::shuffle(lane * kShare + simt::multiply_high(depth_below, per_depth_), first_of_run);
    last_copy_ = (lane + 1) * kShare - 1 - simt::multiply_high(depth_above, per_depth_);
  }

  // `in_input` is how far through the input the key is, in units of 2^-32. The position never falls as the key grows,
  // nor, for one key, as that does.
  SEGSORT_DEVICE u32 position(Key key, u32 in_input) const {
    const auto nearest = pivots_.nearest(key);
    const u32 first = simt::shuffle(first_copy_, nearest.lane);
    const u32 last = simt::shuffle(last_copy_, nearest.lane);
    const u32 deep = depth(nearest.distance, broadcast(even_within_, nearest.lane));
    const u32 away = simt::multiply_high(deep, simt::shuffle(per_depth_, nearest.lane));
    const u32 among_copies = simt::multiply_high(in_input, last - first);
    return nearest.is_below ? first - away : nearest.distance == 0 ? first + among_copies : last + away;
  }

 private:
  static constexpr u32 kShare = (1U << kBits) / kWarpSize;
  static constexpr u32 kShareOfSide = (kShare - kShare / kTuning.copies_one_in) / 2;

  static SEGSORT_DEVICE float least_but_zero(float a, float b) { return a > 0 && b > 0 ? lesser(a, b) : a + b; }

  // Keys thin out away from a pivot, and the many octaves between one cluster and the next are all but empty.
  static SEGSORT_DEVICE u32 depth(float distance, float even_within) {
    constexpr u32 kInFull = kTuning.full_half_octaves << (Distance<Key>::kFractionBits - 1);
    const u32 octaves = Distance<Key>::octaves(distance, even_within);
    return lesser(octaves, kInFull + octaves / kTuning.far_octaves_as_one);
  }

  Pivots<Key> pivots_;
  float even_within_ = 0;  // the distance from the pivot up to which keys are taken to be evenly spread
  u32 per_depth_ = 0;      // positions, in units of 2^-32
  u32 first_copy_ = 0;     // the positions of the pivot's copies
  u32 last_copy_ = 0;
};

}  // namespace segsort
