// What the thread that leads a block asks of all its warps, and what they tell it.
#pragma once

#include "block/team.cuh"
#include "sampling/weights.h"

namespace segsort::nucleus {

using namespace sampling;

// A range of bins or of words, and logits a little beyond it on either side, which are quicker to test.
struct Span {
  Bounds<u64> places;
  float least;
  float most;

  static SEGSORT_DEVICE Span of_words(Bounds<u64> words) {
    return {words, logit_in(words.high), logit_in(lesser(words.low, words.high))};
  }
  static SEGSORT_DEVICE Span of_none() { return {{1, 0}, 1, 0}; }

  SEGSORT_DEVICE bool may_hold(float logit) const { return (logit >= least) & (logit <= most); }
  SEGSORT_DEVICE bool holds(u64 place) const { return places.low <= place && place <= places.high; }
};

// Even bins from the greatest logit down. The last takes all the rest. No result depends on them.
template <int kBits>
struct Depths {
  static constexpr u32 kLast = (1 << kBits) - 1;

  float top;  // finite
  float bins_per_unit;

  SEGSORT_DEVICE u32 bin_of(float logit) const {
    return u32(simt::clamp_float((top - logit) * bins_per_unit, 0, kLast));
  }

  SEGSORT_DEVICE Span span_of(u32 first, u32 last) const {
    constexpr float kMargin = 0x1p-6F;  // far more than rounding can move a depth
    const auto logit_at = [&](float bin) {
      return greater(top - simt::divide_roughly(bin, bins_per_unit), -kGreatestFloat);
    };
    return {{first, last},
            last == kLast ? -kGreatestFloat : logit_at(float(last + 1) + kMargin),
            first == 0 ? -minus_infinity() : logit_at(float(first) - kMargin)};
  }
};

template <int kBinBits>
struct Task {
  enum Kind { kSurvey, kTallyMaxima, kTallyByDepth, kTallyByWords, kGatherByDepth, kGatherByWords, kFinish };

  static SEGSORT_DEVICE bool gathers(int kind) { return kind == kGatherByDepth || kind == kGatherByWords; }

  // In a tally of the maxima's weights, these bits count them.
  static constexpr u64 kGroupBits = 0xffff;

  Kind kind = kSurvey;
  bool weighs = false;  // A tally sums weights rather than counts. A gather sums those of the items before its span.
  Depths<kBinBits> depths{};
  Span span{};
  Span for_draw{};  // earlier items that a gather lists too
};

// What a gather has seen.
struct alignas(16) Seen {
  u64 weight_before = 0;
  u32 count_before = 0;
  u32 for_draw = 0;               // of those
  Bounds<u64> words{~u64{0}, 0};  // of the span's items

  friend SEGSORT_DEVICE Seen joined(const Seen& a, const Seen& b) {
    return {a.weight_before + b.weight_before,
            a.count_before + b.count_before,
            a.for_draw + b.for_draw,
            {lesser(a.words.low, b.words.low), greater(a.words.high, b.words.high)}};
  }

  // For a whole warp.
  SEGSORT_DEVICE Seen of_warp() const {
    return {warp_sum(weight_before),
            simt::warp_sum(count_before),
            simt::warp_sum(for_draw),
            {warp_min(words.low), warp_max(words.high)}};
  }
};

}  // namespace segsort::nucleus
