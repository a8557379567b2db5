// Finishes a sort of words that hold only a prefix of each key, above the slot that it came from. Words whose prefixes
// tie are put in order by their whole keys, with rounds of odd-even transposition.
#pragma once

#include "block/slots.cuh"
#include "block/tuning.h"

namespace segsort {

// KeyIn gives the whole key in a slot. Each thread has a row of kItems words.
template <TieTuning kTuning, int kItems, class KeyIn>
class TieSettler {
 public:
  SEGSORT_DEVICE TieSettler(const Team& team, u32* words, u32 origin_mask, KeyIn key_in)
      : team_(team), first_(team.thread() * kItems), row_(words + first_), origin_mask_(origin_mask), key_in_(key_in) {}

  // For sorted words up to `end_slot` that have passed a barrier; it ends with one. Returns the rounds that it took, or
  // -1 if it would take too many, or keeps so many threads busy that it is likely to.
  SEGSORT_DEVICE int settle(int end_slot) const {
    const u32 ties = find_ties(end_slot - first_ - 1);
    const u32 edges = chains_at_edges(ties, end_slot);
    const bool many = simt::ballot(simt::popcount(ties) > kItems / kTuning.many_from_one_in) != 0;
    if (!team_.any(many ? has_inversion(ties) : ties != 0)) return 0;

    // Most ties are lone pairs, which the first round settles.
    const u32 chained = ties & (ties << 1 | ties >> 1 | edges);
    u32 lone = ties & ~chained;
    for (int round = 0; round < kTuning.rounds; ++round, lone = 0) {
      simt::trace(Path::kSettleTiesRound);
      u32 swapped = 0;
      for (u32 pending = lone | (chained & 0x55555555U << ((first_ + round) & 1)); pending != 0;
           pending &= pending - 1) {
        u32* pair = row_ + lowest_bit(pending);
        const u32 a = pair[0];
        const u32 b = pair[1];
        if (key_of(b) < key_of(a)) {
          pair[0] = b;
          pair[1] = a;
          swapped |= pending & -pending;
        }
      }
      const int busy = team_.count((round == 0 ? chained : swapped & chained) != 0);
      if (busy == 0) return round;
      if (kTuning.busy_threads_weight * busy * round > kTuning.rounds * team_.threads()) break;
    }
    return -1;
  }

 private:
  SEGSORT_DEVICE auto key_of(u32 word) const { return key_in_(word & origin_mask_); }

  // A bit for each of the row's first `pairs` words that shares its prefix with the next.
  SEGSORT_DEVICE u32 find_ties(int pairs) const {
    const auto row = Row<u32, kItems>::load(row_);
    const u32 after = pairs >= kItems ? row_[kItems] : 0;
    u32 ties = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i)
      simt::add_if(((row[i] ^ (i + 1 < kItems ? row[i + 1] : after)) & ~origin_mask_) == 0, ties, 1U << i);
    return ties & ((1U << clamp(pairs, 0, kItems)) - 1);
  }

  // A bit for the row's first and last word, if its tie goes on in the neighbouring row.
  SEGSORT_DEVICE u32 chains_at_edges(u32 ties, int end_slot) const {
    const auto tie = [&](int i) { return ((row_[i] ^ row_[i + 1]) & ~origin_mask_) == 0; };
    const bool before = (ties & 1) != 0 && first_ > 0 && tie(-1);
    const bool after = ties >> (kItems - 1) != 0 && first_ + kItems + 1 < end_slot && tie(kItems);
    return (before ? 1 : 0) | (after ? 1U << (kItems - 1) : 0);
  }

  // Many ties are mostly equal keys, which one look at the whole row can show.
  SEGSORT_DEVICE bool has_inversion(u32 ties) const {
    bool found = false;
    decltype(key_of(0)) before = 0;
#pragma unroll
    for (int i = 0; i <= kItems; ++i) {
      const auto key = ((ties | ties << 1) >> i & 1) != 0 ? key_of(row_[i]) : 0;
      found = found || ((ties << 1 >> i & 1) != 0 && key < before);
      before = key;
    }
    return found;
  }

  Team team_;
  int first_;
  u32* row_;
  u32 origin_mask_;
  KeyIn key_in_;
};

template <TieTuning kTuning, int kItems, class KeyIn>
SEGSORT_DEVICE int settle_ties(const Team& team, u32* words, int end_slot, u32 origin_mask, KeyIn key_in) {
  return TieSettler<kTuning, kItems, KeyIn>(team, words, origin_mask, key_in).settle(end_slot);
}

}  // namespace segsort
