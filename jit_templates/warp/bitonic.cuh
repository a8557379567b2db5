// A bitonic network across the registers of neighbouring lanes. It takes the same time on any words.
#pragma once

#include "thread/network.cuh"
#include "warp/collectives.cuh"

namespace segsort {

// One step against lane ^ mask. Mirrored, it turns two ascending runs into two bitonic halves. Words that are equal
// must be interchangeable.
template <bool kMirrored, class Word, int kCount, int kStride>
SEGSORT_DEVICE void exchange_words(Row<Word, kCount, kStride>& words, int mask, int lane, bool takes_part) {
  const bool keep_greater = (lane & (kMirrored ? (mask + 1) / 2 : mask)) != 0;
  Row<Word, kCount, kStride> theirs;
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    theirs[i] = shuffle_xor(words[kMirrored ? kCount - 1 - i : i], kMirrored || takes_part ? mask : 0);
  if (kMirrored && !takes_part) return;
#pragma unroll
  for (int i = 0; i < kCount; ++i) set_if((theirs[i] < words[i]) != keep_greater, words[i], theirs[i]);
}

// Unrolled steps are quicker, and take five times as long to compile.
enum class Unrolled { kNo = 1, kYes = 5 };

// Sorts the rows of each aligned group of lanes as one sequence. This lane's group has `lanes`, a power of two, and
// none has more than `most_lanes`.
template <Unrolled kUnrolled, class Word, int kCount, int kStride>
SEGSORT_DEVICE void bitonic_sort(Row<Word, kCount, kStride>& words, int lane, int lanes, int most_lanes) {
  [[maybe_unused]] constexpr int kCopies = int(kUnrolled);
  sort_words(words);
#pragma unroll kCopies
  for (int level = 0; level < 5; ++level) {
    const int sorted = 1 << level;
    if (sorted >= most_lanes) break;
    exchange_words<true>(words, 2 * sorted - 1, lane, sorted < lanes);
#pragma unroll kCopies
    for (int step = level - 1; step >= 0; --step) exchange_words<false>(words, 1 << step, lane, sorted < lanes);
    run_network([] { return Network::bitonic(kCount); },
                [&](int lower, int upper) { order_words(words[lower], words[upper]); });
  }
}

}  // namespace segsort
