// Bins along a row's order, and spans of that order. No result depends on them.
#pragma once

#include "block/team.cuh"
#include "policy.h"
#include "sampling/weights.h"

namespace segsort::nucleus {

using namespace sampling;

// The copies of the greatest logit have the first bins, by their positions. Even bins follow, from that logit down, and
// the last takes all the rest. Logits with few digits, as those of 16 bits, tie by the thousand. So the copies of each
// spread by their positions too, over the gap to the next.
template <SamplingPolicy kPolicy>
class Depths {
 public:
  static constexpr u32 kFirstEven = kPolicy.bins_for_top;
  static constexpr u32 kLast = kPolicy.bins() - 1;

  Depths() = default;

  // The even bins reach so far below the top.
  SEGSORT_DEVICE Depths(float top, u32 digits, int length, float reach)
      : top_(top), per_position_(simt::divide_roughly(0.99F, float(length))) {
    const u32 lowest_digit = (digits | 1 << 16) & -(digits | 1 << 16);
    gap_ = float(lowest_digit) * 0x1p-24F;
    bins_per_unit_ = simt::divide_roughly(kLast - 2 - kFirstEven, reach + gap_ * (simt::absolute(top) + reach));
  }

  // What a position adds to a logit. All items of a packet may take that of its first.
  struct Shift {
    float in_gap;
    u32 bin_of_top;
  };

  SEGSORT_DEVICE Shift shift_at(u32 position) const {
    const float share = float(position) * per_position_;
    return {-share * gap_, simt::anew(simt::bit_cast<u32>(simt::multiply_add(share, kFirstEven - 1, kRounder)))};
  }

  // It never falls along the order.
  SEGSORT_DEVICE u32 bin_of(float logit, Shift shift) const {
    const float spread = simt::multiply_add(simt::absolute(logit), shift.in_gap, logit);
    auto bin = simt::bit_cast<u32>(simt::multiply_add(top_ - spread, bins_per_unit_, kRounder + kFirstEven));
    simt::set_if(logit == top_, bin, shift.bin_of_top);
    return lesser(bin - simt::bit_cast<u32>(kRounder), kLast);
  }

  // No item of the bins through this one has a lesser logit.
  SEGSORT_DEVICE float least_through(u32 bin) const {
    const float depth = simt::divide_roughly(float(greater(bin, kFirstEven) + 1 - kFirstEven), bins_per_unit_);
    return bin == kLast ? -kGreatestFloat : simt::clamp_float(top_ - depth, -kGreatestFloat, kGreatestFloat);
  }

 private:
  static constexpr float kRounder = 0x1p23F;  // a sum with it has the nearest integer in its lowest bits

  float top_;
  float per_position_;
  float gap_;  // from a logit to the next lesser one, at least, as a share of it
  float bins_per_unit_;
};

// Two kinds of span. Each says by reaches(), of a group's greatest logit and its first position, whether the group may
// have items up to the span's end.

// Neighbouring bins, and perhaps some earlier ones for the draw.
template <SamplingPolicy kPolicy>
struct BinSpan {
  struct Range {
    u32 first;
    u32 count;

    SEGSORT_DEVICE bool holds(u32 bin) const { return bin - first < count; }
  };

  Depths<kPolicy> depths;
  Range bins;
  Range for_draw;

  SEGSORT_DEVICE bool reaches(float logit, u32 position) const {
    return (depths.bin_of(logit, depths.shift_at(position)) < bins.first + bins.count) & (logit >= -kGreatestFloat);
  }
};

// It may be empty, and then starts just past its end.
struct WordSpan {
  Bounds<u64> words;

  SEGSORT_DEVICE bool reaches(float logit, u32 position) const { return word_of(logit, position) <= words.high; }
};

}  // namespace segsort::nucleus
