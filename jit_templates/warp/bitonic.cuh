// A bitonic network across the registers of neighbouring lanes. It takes the same time on any words.
#pragma once

#include "thread/network.cuh"

namespace segsort {

// One step against lane ^ mask. Mirrored, it turns two ascending runs into two bitonic halves.
template <bool kMirrored, int kCount>
SEGSORT_DEVICE void exchange_words(Row<u32, kCount>& words, int mask, bool keep_greater) {
  Row<u32, kCount> theirs;
#pragma unroll
  for (int i = 0; i < kCount; ++i) theirs[i] = simt::shuffle_xor(words[kMirrored ? kCount - 1 - i : i], mask);
#pragma unroll
  for (int i = 0; i < kCount; ++i) words[i] = keep_greater ? greater(words[i], theirs[i]) : lesser(words[i], theirs[i]);
}

// Sorts the rows of each aligned group of `lanes` lanes as one sequence. Both sizes are powers of two.
template <int kCount>
SEGSORT_DEVICE void bitonic_sort(Row<u32, kCount>& words, int lanes, int lane) {
  sort_words(words);
#pragma unroll
  for (int sorted = 1; sorted < kWarpSize; sorted *= 2) {
    if (sorted >= lanes) break;
    exchange_words<true>(words, 2 * sorted - 1, (lane & sorted) != 0);
#pragma unroll
    for (int mask = sorted / 2; mask > 0; mask /= 2) exchange_words<false>(words, mask, (lane & mask) != 0);
#pragma unroll
    for (int distance = kCount / 2; distance > 0; distance /= 2) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        if ((i & distance) == 0) order_words(words[i], words[i + distance]);
      }
    }
  }
}

}  // namespace segsort
