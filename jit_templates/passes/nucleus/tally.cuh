// A block's histogram of counts or weights, and the bins that a search starts with.
#pragma once

#include "block/team.cuh"
#include "policy.h"
#include "sampling/weights.h"
#include "thread/row.cuh"
#include "thread/search.cuh"

namespace segsort::nucleus {

using namespace sampling;

// By the distance from the greatest logit: even for a few units, and then ever wider. No result depends on them.
template <int kBits>
class DepthBins {
 public:
  SEGSORT_DEVICE DepthBins(float top, float temperature)
      : top_(lesser(top, kGreatestFloat)), even_(4 * greater(temperature, 1.0F)) {}

  SEGSORT_DEVICE u32 bin_of(float logit) const {
    const float depth = simt::clamp_float(top_ - logit, 0, kGreatestFloat);
    return lesser((simt::bit_cast<u32>(depth + even_) - simt::bit_cast<u32>(even_)) >> kShift, kLast);
  }

  // At or below all logits of the bin.
  SEGSORT_DEVICE float floor_of(u32 bin) const {
    const float depth = simt::bit_cast<float>(simt::bit_cast<u32>(even_) + ((bin + 2) << kShift)) - even_;
    return bin == kLast ? -kGreatestFloat : greater(top_ - depth, -kGreatestFloat);
  }

  // For a whole warp: the words of the bin, among those of the range.
  SEGSORT_DEVICE Bounds<u64> bounds_of(u32 bin, Bounds<u64> range) const {
    const auto is_past = [&](u64 key) { return bin_of(logit_of(u32(key))) >= bin + lane_index() % 2; };
    const u64 first = first_true(range.low >> 32, (range.high >> 32) + 1, is_past) << 32;
    return {greater(broadcast(first, 0), range.low), lesser(broadcast(first, 1) - 1, range.high)};
  }

 private:
  static constexpr u32 kLast = (1 << kBits) - 1;
  static constexpr int kShift = 23 + 2 - kBits;  // for four octaves

  float top_;
  float even_;
};

template <SamplingPolicy kPolicy>
class Tally {
  static constexpr int kBins = 1 << kPolicy.bin_bits;
  static constexpr int kPerThread = kBins / kPolicy.threads;
  using Halves = Row<u32, kPerThread>;

 public:
  // Shared memory has no atomic sum of 64 bits, so the halves are added apart.
  struct Storage {
    alignas(16) u32 lows[kBins];
    alignas(16) u32 highs[kBins];
  };

  SEGSORT_DEVICE Tally(const Team& team, Storage& storage) : team_(team), storage_(storage) {}

  // fill(add) calls add(bin, amount). The bins then hold running sums. It starts and ends with a barrier.
  SEGSORT_DEVICE void make(auto fill) const {
    u32* const lows = storage_.lows + team_.thread() * kPerThread;
    u32* const highs = storage_.highs + team_.thread() * kPerThread;
    team_.sync();
    Halves{}.store(lows);
    Halves{}.store(highs);
    team_.sync();
    fill([&](u32 bin, u64 amount) {
      const auto high = u32((amount + simt::atomic_add(storage_.lows + bin, u32(amount))) >> 32);
      if (high != 0) simt::atomic_add(storage_.highs + bin, high);
    });
    team_.sync();

    Halves low = Halves::load(lows);
    Halves high = Halves::load(highs);
    u64 own = 0;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) own += u64{high[i]} << 32 | low[i];
    u64 sum = team_.exclusive_sum(own);
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      sum += u64{high[i]} << 32 | low[i];
      low[i] = u32(sum);
      high[i] = u32(sum >> 32);
    }
    low.store(lows);
    high.store(highs);
    team_.sync();
  }

  SEGSORT_DEVICE u64 before(u32 bin) const { return bin == 0 ? 0 : through(bin - 1); }
  SEGSORT_DEVICE u64 total() const { return through(kBins - 1); }

  // For a whole warp: the bin in which the sums reach the target, or else the last that has anything.
  SEGSORT_DEVICE u32 bin_of(u64 target) const {
    const u64 reachable = lesser(target, total());
    return count_in_warp(kBins, [&](int bin) { return through(bin) < reachable; });
  }

 private:
  SEGSORT_DEVICE u64 through(u32 bin) const { return u64{storage_.highs[bin]} << 32 | storage_.lows[bin]; }

  const Team& team_;
  Storage& storage_;
};

}  // namespace segsort::nucleus
