// The least of one or two keys in each lane of a warp.
#pragma once

#include "warp/bitonic.cuh"

namespace segsort {

// Of the words that bitonic_sort() has put in order, the one with this rank.
template <class Word, int kCount>
SEGSORT_DEVICE Word word_of_rank(const Row<Word, kCount>& words, int rank) {
  static_assert(kCount <= 2);
  const Word even = broadcast(words[0], rank / kCount);
  if constexpr (kCount == 1) return even;
  const Word odd = broadcast(words[kCount - 1], rank / kCount);
  return rank % 2 == 0 ? even : odd;
}

// A key that `count` of the keys are not above, and few more. The count is from 1 to 32.
template <class Key>
SEGSORT_DEVICE Key bound_on_least(Row<Key, 2> keys, int count, int lane) {
  Row<Key, 1> least{lesser(keys[0], keys[1])};
  if (count == 1) return warp_min(least[0]);
  if (count <= kWarpSize / 2) {
    bitonic_sort<Unrolled::kYes>(least, lane, kWarpSize, kWarpSize);
    return word_of_rank(least, count - 1);
  }
  bitonic_sort<Unrolled::kYes>(keys, lane, kWarpSize, kWarpSize);
  return word_of_rank(keys, count - 1);
}

// Slot lane + 32 * i has keys[i], of kKeyBits bits. The slots from `count` on are empty, but must repeat some key.
// Returns the slot whose rank is `lane`, with ties in the order of their slots. Only 32-bit words are sorted, so if
// keys are too close for their range, all lanes get -1.
template <int kKeyBits, class Key, int kCount>
SEGSORT_DEVICE int slot_of_rank(const Row<Key, kCount>& keys, int count, int lane) {
  constexpr int kSlotBits = 6;
  constexpr int kPrefixBits = 32 - kSlotBits;
  Key low = 0;
  int shift = 0;
  if constexpr (kKeyBits > kPrefixBits) {
    low = warp_min(lesser(keys[0], keys[kCount - 1]));
    shift = greater(bit_width(Key(warp_max(greater(keys[0], keys[kCount - 1])) - low)) - kPrefixBits, 0);
  }
  Row<u32, kCount> words;
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    const int slot = lane + i * kWarpSize;
    words[i] = slot < count ? u32((keys[i] - low) >> shift) << kSlotBits | slot : ~0U;
  }
  bitonic_sort<Unrolled::kYes>(words, lane, kWarpSize, kWarpSize);
  const u32 word = word_of_rank(words, lane);
  if (shift > 0) {
    const u32 next = word_of_rank(words, lane + 1);
    if (simt::ballot(lane + 1 < count && (word ^ next) >> kSlotBits == 0) != 0) return -1;
  }
  return int(word % (1 << kSlotBits));
}

}  // namespace segsort
