// The least of one or two keys in each lane of a warp.
#pragma once

#include "warp/bitonic.cuh"

namespace segsort {

// Of the words that bitonic_sort() has put in order, the one with this rank.
template <class Word, int kCount>
SEGSORT_DEVICE Word word_of_rank(const Row<Word, kCount>& words, int rank) {
  static_assert(kCount <= 2);
  const Word even = shuffle(words[0], rank / kCount);
  if constexpr (kCount == 1) return even;
  const Word odd = shuffle(words[kCount - 1], rank / kCount);
  return rank % 2 == 0 ? even : odd;
}

// A key that `count` of the keys are not above, and few more. The count is from 1 to 32.
template <class Key>
SEGSORT_DEVICE Key bound_on_least(Row<Key, 2> keys, int count, int lane) {
  Row<Key, 1> least{lesser(keys[0], keys[1])};
  const Key first = warp_min(least[0]);  // outside the branch, so that it gets no predicate
  if (count == 1) return first;
  if (count <= kWarpSize / 2) {
    bitonic_sort<Unrolled::kYes>(least, lane, kWarpSize, kWarpSize);
    return word_of_rank(least, count - 1);
  }
  bitonic_sort<Unrolled::kYes>(keys, lane, kWarpSize, kWarpSize);
  return word_of_rank(keys, count - 1);
}

// Slot lane + 32 * i has keys[i].
template <class Key, int kCount>
SEGSORT_DEVICE Key key_in_slot(const Row<Key, kCount>& keys, u32 slot) {
  const Key early = shuffle(keys[0], slot % kWarpSize);
  if constexpr (kCount == 1) return early;
  const Key late = shuffle(keys[kCount - 1], slot % kWarpSize);
  return slot < kWarpSize ? early : late;
}

// The slots from `count` on are empty, but must repeat some key. These two return the slot whose rank is `lane`, with
// ties in the order of their slots.

template <class Key, int kCount>
SEGSORT_DEVICE u32 slot_of_rank_slowly(const Row<Key, kCount>& keys, int count, int lane) {
  simt::trace(Path::kLeastWholeKeys);
  using Word = Joined<Key, u32>;
  Row<Word, kCount> words;
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    words[i] = Word::of(lane + i * kWarpSize < count ? keys[i] : ~Key{}, lane + i * kWarpSize);
  bitonic_sort<Unrolled::kNo>(words, lane, kWarpSize, kWarpSize);
  return word_of_rank(words, lane).low();
}

// Sorts prefixes of the keys, scaled to their range, and the whole keys only if that leaves some out of order.
template <int kKeyBits, class Key, int kCount>
SEGSORT_DEVICE u32 slot_of_rank(const Row<Key, kCount>& keys, int count, int lane) {
  constexpr int kSlotBits = 6;
  constexpr u32 kSlots = 1 << kSlotBits;
  constexpr int kPrefixBits = 32 - kSlotBits;
  if constexpr (kKeyBits > 128) {
    return slot_of_rank_slowly(keys, count, lane);
  } else {
    Key low = 0;
    int shift = 0;
    if constexpr (kKeyBits > kPrefixBits) {
      low = warp_min(least_in(keys));
      shift = greater(bit_width(Key(warp_max(greatest_in(keys)) - low)) - kPrefixBits, 0);
    }
    Row<u32, kCount> words;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const int slot = lane + i * kWarpSize;
      words[i] = slot < count ? u32((keys[i] - low) >> shift) << kSlotBits | slot : ~0U;
    }
    bitonic_sort<Unrolled::kYes>(words, lane, kWarpSize, kWarpSize);
    bool is_unsettled = false;
#pragma unroll
    for (int i = 0; i < kCount && shift > 0; ++i) {
      const u32 next = i + 1 < kCount ? words[kCount - 1] : simt::shuffle(words[0], lane + 1);
      const bool ties = lane * kCount + i + 1 < count && (words[i] ^ next) < kSlots;
      if (simt::ballot(ties) == 0) continue;
      const Key key = key_in_slot(keys, words[i] % kSlots);
      is_unsettled = is_unsettled || simt::ballot(key_in_slot(keys, next % kSlots) < key && ties) != 0;
    }
    return is_unsettled ? slot_of_rank_slowly(keys, count, lane) : word_of_rank(words, lane) % kSlots;
  }
}

}  // namespace segsort
