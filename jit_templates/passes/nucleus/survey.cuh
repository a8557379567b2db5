// Top-p's one read of all logits. Like top-k's survey it keeps each group's best key. Where p needs the row's weight it
// sums that too, to within one for each item.
#pragma once

#include "passes/nucleus/logits.cuh"

namespace segsort::nucleus {

// Of some items: the greatest logit, which is a NaN if any is, and at least their weight in its octave.
struct alignas(16) Summary {
  u64 weight = 0;
  float top = minus_infinity();
  u32 digits = 0;  // the bits that any has as an f32

  SEGSORT_DEVICE u64 weight_in(int octave, float scale) const {
    return weight >> clamp(octave - Weigher::octave_of(top, scale), 0, 63);
  }
};

// Of all that the lanes of a warp have.
template <int kCount, int kStride>
SEGSORT_DEVICE Summary joined(const Row<Summary, kCount, kStride>& parts, float scale) {
  u32 first = ~0U;
  Summary all;
#pragma unroll
  for (const Summary& part : parts.at) first = lesser(first, part.top == part.top ? key_of(part.top) : 0);
  all.top = logit_of(warp_min(first));
#pragma unroll
  for (const Summary& part : parts.at) {
    all.weight += part.weight_in(Weigher::octave_of(all.top, scale), scale);
    all.digits |= part.digits;
  }
  return {warp_sum(all.weight), all.top, simt::warp_or(all.digits)};
}

// Of this warp's stretches. A lane's sum is in the octave of the greatest logit that it has met.
template <class Job>
SEGSORT_DEVICE Summary survey(const Logits<Job>& logits, typename Logits<Job>::Maxima& maxima, float scale,
                              bool needs_total) {
  using Keys = typename Logits<Job>::Keys;
  constexpr bool kSeeksDigits = Keys::kItems == 4;  // narrower floats have their own
  const float inverse = 1 / scale;
  const int bits = Weigher::bits_for(logits.keys.length());
  Summary own;
  const auto raised_to = [&](float logit) {
    const float top = own.top != own.top || own.top > logit ? own.top : logit;
    const int octave = Weigher::octave_of(top, scale);
    own = {own.weight_in(octave, scale), top, own.digits};
    return Weigher(scale, inverse, bits, octave);
  };
  const auto observe = [&](const auto& packets, typename Keys::Quick best, int new_rows) {
    const Weigher weigher = raised_to(logits.of(best.least_key()));
    if constexpr (kSeeksDigits) {
      u32 digits = 0;
#pragma unroll
      for (int i = 0; i < Keys::kInFlight * 4; ++i) digits |= packets[i / 4].bits[i % 4];
      own.digits |= simt::warp_or(digits);  // which needs no register in each lane
    }
    if (!needs_total) return;
#pragma unroll
    for (int row = 0; row < Keys::kInFlight; ++row) {
      u64 sum = 0;
#pragma unroll
      for (int i = 0; i < Keys::kItems; ++i) sum += weigher(logits.in(packets[row], i));
      own.weight += row < new_rows ? sum : 0;
    }
  };

  const int stretch = logits.stretch();
#pragma unroll 1
  for (int turn = simt::warp_index();; turn += CrewOf<Job>::kWarps) {
    const int first = turn * stretch;
    const int packet = logits.packet_of(first);
    if (packet >= logits.packets) break;
    MinimaFinder(logits.keys, {packet, lesser(logits.packets - packet, stretch), logits.group_bits},
                 maxima + (first >> logits.group_bits))
        .run(Team::of_warp(), observe);
  }
  if (logits.has_loose()) {
    const float loose = logits.loose();
    const Weigher weigher = raised_to(loose);
    own.weight += weigher(loose);
    own.digits |= simt::bit_cast<u32>(loose);
  }
  if constexpr (!kSeeksDigits) own.digits = 1 << (23 - Job::Order::Encoding::kMantissaBits);
  return joined(Row<Summary, 1>{own}, scale);
}

}  // namespace segsort::nucleus
