// Sorts bins of floats, whose leading bits suit outliers and tails already. If too many of those tie, as in tight
// clusters, each further round sorts the words that tie by the next bits in which their keys differ.
#pragma once

#include "passes/plan/bin_words.cuh"

namespace segsort::plan {

template <class Bins>
class SortInRounds {
  using RadixKey = typename Bins::RadixKey;
  using Words = typename Bins::Words;
  static constexpr int kItems = Bins::kItems;

  // A later word has the number of its group of ties, above so many bits of its key, above its origin.
  static constexpr int kGroupShift = 32 - Bins::kOriginBits;
  static constexpr int kBitsInRound = kGroupShift - Bins::kOriginBits;

 public:
  SEGSORT_DEVICE SortInRounds(const Bins& bins, Bounds<RadixKey> bounds) : bins_(bins), least_(bounds.low) {}

  SEGSORT_DEVICE void run(bool exact, u32 /*first_prefix*/, int& way) const {
#pragma unroll 1
    for (bool is_first = true;; is_first = false) {
      bins_.run_network();
      if (Bins::kAlwaysExact || exact || (way != kRounds && bins_.settle())) return;
      const bool goes_on = prepare_round(exact);
      way = is_first && !goes_on ? kLeadingBits : kRounds;
      if (!goes_on) return;
    }
  }

 private:
  // Returns false, and changes nothing, if all words that tie have equal keys.
  SEGSORT_DEVICE bool prepare_round(bool& exact) const {
    const Team& team = bins_.team;
    Words words = Words::load(bins_.row());
    Row<RadixKey, kItems, 1> keys;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const bool may_be_read = !Bins::Order::kCallsOperator || bins_.is_key(words[i], i);
      keys[i] = may_be_read ? bins_.steps.radix_key_in(words[i] & Bins::kOriginMask) - least_ : 0;
    }

    const bool starts_bin = bins_.io.layout.sequence(team).begin == team.lane * kItems;
    const u32 word_before = shuffle(words[kItems - 1], (team.lane + kWarpSize - 1) % kWarpSize);
    const RadixKey key_before = shuffle(keys[kItems - 1], (team.lane + kWarpSize - 1) % kWarpSize);
    u32 starts = 0;  // a bit for each word that starts a group
    RadixKey differing = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const bool ties = bins_.is_key(words[i], i) && (i > 0 || !starts_bin) &&
                        (words[i] ^ (i > 0 ? words[i - 1] : word_before)) <= Bins::kOriginMask;
      differing |= ties ? keys[i] ^ (i > 0 ? keys[i - 1] : key_before) : 0;
      simt::add_if(!ties, starts, 1U << i);
    }
    differing = warp_or(differing);
    if (simt::ballot(differing != 0) == 0) return false;

    simt::trace(Path::kPlanAnotherRound);
    const int shift = greater(bit_width(differing) - kBitsInRound, 0);
    exact = simt::ballot(differing >> shift << shift != differing) == 0;
    u32 group = warp_inclusive_sum(simt::popcount(starts), team.lane) - simt::popcount(starts) - 1;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      group += starts >> i & 1;
      const u32 prefix = group << kBitsInRound | (u32(keys[i] >> shift) & low_bits(kBitsInRound));
      if (bins_.is_key(words[i], i)) words[i] = prefix << Bins::kOriginBits | (words[i] & Bins::kOriginMask);
    }
    words.store(bins_.row());
    return true;
  }

  const Bins& bins_;
  RadixKey least_;
};

}  // namespace segsort::plan
