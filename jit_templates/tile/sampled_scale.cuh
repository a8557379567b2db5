// Spreads a tile's radix keys evenly over a range of positions, whatever they are like, by what a sample says of them.
// Each warp draws the same sample and keeps the result in its registers, so this needs no shared memory.
#pragma once

#include "block/shared_bits.cuh"
#include "thread/sample.h"
#include "warp/bitonic.cuh"
#include "warp/rank_estimate.cuh"

namespace segsort {

template <RankEstimateTuning kTuning, class Encoding, int kItems>
class SampledScale {
  using Key = typename Encoding::RadixKey;
  using Estimate = RankEstimate<kTuning, Key>;
  using Samples = typename Estimate::Samples;

 public:
  static constexpr int kBits = Estimate::kBits;

  // The keys lie in the first `slots`. sample(fraction) gives the one that is so far through them, in units of 2^-32,
  // and key_in is as SharedBits::find() takes it. It may hold barriers.
  template <class Sample, class KeyIn>
  static SEGSORT_DEVICE SampledScale of(const Team& team, Bounds<Key> bounds, int slots, Sample sample, KeyIn key_in) {
    simt::trace(Path::kSampledScale);
    Samples samples = draw(bounds, sample);
    bitonic_sort<Unrolled::kNo>(samples, team.lane, kWarpSize, kWarpSize);
    SharedBits<Key> shared;
    if constexpr (!Encoding::kIsFloat) shared = SharedBits<Key>::template find<kItems>(team, samples, key_in);
#pragma unroll
    for (Key& key : samples.at) key = shared.removed_from(key);
    return {shared, samples, slots};
  }

  static SEGSORT_DEVICE float width() { return 1 << kBits; }

  // For a whole warp. It never contradicts a stable sort.
  SEGSORT_DEVICE u32 position(Key key, Slot slot) const {
    return estimate_.position(shared_.removed_from(key), int(slot) * per_slot_);
  }

 private:
  SEGSORT_DEVICE SampledScale(SharedBits<Key> shared, const Samples& samples, int slots)
      : shared_(shared), estimate_(samples), per_slot_(u32(simt::divide_roughly(0x1.ffp31F, float(slots)))) {}

  // The first and last lanes take the bounds.
  template <class Sample>
  static SEGSORT_DEVICE Samples draw(Bounds<Key> bounds, Sample sample) {
    constexpr int kSamplesPerLane = Estimate::kSamplesPerLane;
    constexpr i64 kStride = (i64{1} << 32) / ((kWarpSize - 2) * kSamplesPerLane);
    const int lane = lane_index();
    Samples samples;
#pragma unroll
    for (int i = 0; i < kSamplesPerLane; ++i) {
      const Key drawn = sample(u32(sample_position((lane - 1) * kSamplesPerLane + i, kStride)));
      samples[i] = lane == 0 ? bounds.low : lane == kWarpSize - 1 ? bounds.high : drawn;
    }
    return samples;
  }

  SharedBits<Key> shared_;
  Estimate estimate_;
  u32 per_slot_;
};

}  // namespace segsort
