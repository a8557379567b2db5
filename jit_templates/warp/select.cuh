// Picks the least few words of each group of lanes, one after another.
#pragma once

#include "thread/network.cuh"

namespace segsort {

// A group is an aligned power of two of lanes: `lanes` for this lane's, and at most `most_lanes` for any. Its words
// must all differ. Every lane gets its group's least `count` words, in order.
template <int kMost, int kCount>
SEGSORT_DEVICE Row<u32, kMost, 1> least_words(Row<u32, kCount> words, int count, int lanes, int most_lanes) {
  static_assert(kMost <= kCount);
  sort_words(words);
  Row<u32, kMost, 1> least{};
#pragma unroll
  for (int pick = 0; pick < kMost; ++pick) {
    if (pick == count) break;
    least[pick] = words[0];
#pragma unroll
    for (int mask = 1; mask < kWarpSize; mask *= 2) {
      if (mask >= most_lanes) break;
      least[pick] = lesser(least[pick], simt::shuffle_xor(least[pick], mask & (lanes - 1)));
    }
    const bool was_mine = words[0] == least[pick];
#pragma unroll
    for (int i = 0; i + pick + 1 < kMost; ++i) simt::set_if(was_mine, words[i], words[i + 1]);
  }
  return least;
}

}  // namespace segsort
