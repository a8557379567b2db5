// A pivot for each lane, drawn from the keys. Keys are told apart by the log of their distance from the nearest one, so
// that outliers, tails and clusters all keep their detail. Every call is for a whole warp.
#pragma once

#include "thread/distance.cuh"
#include "warp/collectives.cuh"

namespace segsort {

template <class Key>
class Pivots {
 public:
  // Among equal pivots, a key below them has the first, and any other the last.
  struct Nearest {
    int lane;
    bool is_below;
    float distance;
  };

  // The pivots must not fall from lane to lane.
  SEGSORT_DEVICE explicit Pivots(Key pivot) : pivot_(pivot), least_(pivot - (pivot - previous()) / 2) {}

  // The pivot of the lane before; in the first lane, its own.
  SEGSORT_DEVICE Key previous() const { return broadcast(pivot_, greater(lane_index() - 1, 0)); }

  // How far below this lane's pivot a key is still nearest to it.
  SEGSORT_DEVICE float reach_below() const { return Distance<Key>::of(pivot_ - least_); }

  SEGSORT_DEVICE Nearest nearest(Key key) const {
    int lane = 0;
#pragma unroll
    for (int step = kWarpSize / 2; step > 0; step /= 2) simt::add_if(key >= broadcast(least_, lane + step), lane, step);
    const Key pivot = broadcast(pivot_, lane);
    return {lane, key < pivot, Distance<Key>::of(key < pivot ? pivot - key : key - pivot)};
  }

  // A prefix of so many bits that never contradicts the keys' order, and is finest near the pivots.
  template <int kBits>
  SEGSORT_DEVICE u32 prefix(Key key) const {
    constexpr u32 kSide = (1U << kBits) / (2 * kWarpSize);
    constexpr u32 kOctavesPerStep = (u32{8 * sizeof(Key)} << Distance<Key>::kFractionBits) / kSide;
    const Nearest found = nearest(key);
    const u32 steps = lesser(Distance<Key>::octaves(found.distance, Distance<Key>::kOne) / kOctavesPerStep, kSide - 1);
    return (2 * found.lane + 1) * kSide + (found.is_below ? -steps : steps);
  }

 private:
  Key pivot_;
  Key least_;  // of the keys that are nearest to it
};

}  // namespace segsort
