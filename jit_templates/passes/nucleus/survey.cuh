// Top-p's one read of all logits. Like top-k's survey it keeps each group's best key. Where p needs the row's weight it
// sums that too, to within one for each item.
#pragma once

#include "passes/nucleus/logits.cuh"

namespace segsort::nucleus {

// Of some items: the greatest logit, and at least their weight in its octave.
struct alignas(16) Summary {
  u64 weight;
  float top;

  static SEGSORT_DEVICE Summary of_none() { return {0, minus_infinity()}; }

  SEGSORT_DEVICE u64 weight_beside(float greatest, float scale) const {
    return weight >> clamp(Weigher::octave_of(greatest, scale) - Weigher::octave_of(top, scale), 0, 63);
  }
};

// The greatest logit is a NaN if either is.
SEGSORT_DEVICE Summary joined(Summary a, Summary b, float scale) {
  const float top = a.top != a.top || a.top > b.top ? a.top : b.top;
  return {a.weight_beside(top, scale) + b.weight_beside(top, scale), top};
}

// The same for a whole warp.
SEGSORT_DEVICE Summary joined(Summary own, float scale) {
  const float top = logit_of(warp_min(own.top == own.top ? key_of(own.top) : 0));
  return {warp_sum(own.weight_beside(top, scale)), top};
}

// Of this warp's stretch. A lane's sum is in the octave of the greatest logit that it has met.
template <class Job>
SEGSORT_DEVICE Summary survey(const Logits<Job>& logits, float scale, bool needs_total) {
  using Keys = typename Logits<Job>::Keys;
  const float inverse = 1 / scale;
  const int bits = Weigher::bits_for(logits.keys.length());
  Summary own = Summary::of_none();
  const auto raised_to = [&](float top) {
    own = joined(own, {0, top}, scale);
    return Weigher(scale, inverse, bits, Weigher::octave_of(own.top, scale));
  };

  const Stretch stretch = logits.own_stretch();
  MinimaFinder(logits.keys, stretch, logits.maximum_of(int(stretch.first >> stretch.group_bits)))
      .run(Team::of_warp(), [&](const auto& packets, typename Keys::Quick best, int new_rows) {
        const Weigher weigher = raised_to(logits.of(best.least_key()));
        if (!needs_total) return;
#pragma unroll
        for (int row = 0; row < Keys::kInFlight; ++row) {
          u64 sum = 0;
#pragma unroll
          for (int i = 0; i < Keys::kItems; ++i) sum += weigher(logits.in(packets[row], i));
          own.weight += row < new_rows ? sum : 0;
        }
      });
  if (logits.has_loose()) {
    const float loose = logits.loose();
    const Weigher weigher = raised_to(loose);
    own.weight += weigher(loose);
  }
  return joined(own, scale);
}

}  // namespace segsort::nucleus
