// A bitonic network across the registers of neighbouring lanes. It takes the same time on any words.
#pragma once

#include "thread/network.cuh"

namespace segsort {

// What this lane keeps of its word and the word of lane ^ mask. Words that are wider than a register must differ.
template <class Word>
SEGSORT_DEVICE Word exchange_word(const Word& mine, const Word& offered, int mask, bool keep_greater) {
  auto parts = simt::bit_cast<Row<u32, sizeof(Word) / 4, 1>>(offered);
#pragma unroll
  for (u32& part : parts.at) part = simt::shuffle_xor(part, mask);
  const Word theirs = simt::bit_cast<Word>(parts);
  return (theirs < mine) != keep_greater ? theirs : mine;
}

SEGSORT_DEVICE u32 exchange_word(u32 mine, u32 offered, int mask, bool keep_greater) {
  const u32 theirs = simt::shuffle_xor(offered, mask);
  return keep_greater ? greater(mine, theirs) : lesser(mine, theirs);
}

// One step against lane ^ mask. Mirrored, it turns two ascending runs into two bitonic halves.
template <bool kMirrored, class Word, int kCount, int kStride>
SEGSORT_DEVICE void exchange_words(Row<Word, kCount, kStride>& words, int mask, bool keep_greater) {
  const auto before = words;
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    words[i] = exchange_word(before[i], before[kMirrored ? kCount - 1 - i : i], mask, keep_greater);
}

// Unrolled steps are quicker, and take five times as long to compile.
enum class Unrolled { kNo = 1, kYes = 5 };

// Sorts the rows of each aligned group of `lanes` lanes, a power of two, as one sequence.
template <Unrolled kUnrolled, class Word, int kCount, int kStride>
SEGSORT_DEVICE void bitonic_sort(Row<Word, kCount, kStride>& words, int lanes, int lane) {
  [[maybe_unused]] constexpr int kCopies = int(kUnrolled);
  sort_words(words);
#pragma unroll kCopies
  for (int level = 0; level < 5; ++level) {
    const int sorted = 1 << level;
    if (sorted >= lanes) break;
    exchange_words<true>(words, 2 * sorted - 1, (lane & sorted) != 0);
#pragma unroll kCopies
    for (int step = level - 1; step >= 0; --step) exchange_words<false>(words, 1 << step, (lane >> step & 1) != 0);
    run_network([] { return Network::bitonic(kCount); },
                [&](int lower, int upper) { order_words(words[lower], words[upper]); });
  }
}

}  // namespace segsort
