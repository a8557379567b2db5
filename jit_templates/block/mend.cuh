// Finishes a sort that has left a few groups of words in disorder, such as the ties of a small, tight cluster. The
// team takes one group at a time, and each thread ranks one of its words by comparing it with all the others.
#pragma once

#include "block/team.cuh"
#include "block/tuning.h"
#include "thread/search.cuh"

namespace segsort {

// The words up to `end` have passed a barrier, and group_of(word) never falls along them. precedes(a, b) is their whole
// order, with no ties. Returns false if the disorder is too wide. It ends with a barrier.
template <MendTuning kTuning, int kItems, class GroupOf, class Precedes>
SEGSORT_DEVICE bool mend_groups(const Team& team, u32* words, int end, GroupOf group_of, Precedes precedes) {
  const int first = team.thread() * kItems;
  u32 descents = 0;  // a bit for each word of this thread's row that belongs after the next
#pragma unroll 1
  for (int i = 0; i < lesser(kItems, end - first - 1); ++i)
    descents |= precedes(words[first + i + 1], words[first + i]) ? 1U << i : 0;
  if (team.count(descents != 0) * kTuning.most_rows_one_in > team.threads()) return false;

#pragma unroll 1
  for (int pairs_left = kTuning.pairs_per_thread * team.threads();;) {
    const u32 mine = descents != 0 ? first + lowest_bit(descents) : end;
    const int descent = simt::surely_uniform(int(team.combine(Bounds<u32>{mine, 0}).low));
    if (descent == end) return true;
    const auto group = group_of(words[descent]);
    const int begin = first_true(0, descent, [&](int slot) { return group_of(words[slot]) == group; });
    const int size = simt::surely_uniform(
        first_true(descent, end, [&](int slot) { return group_of(words[slot]) != group; }) - begin);
    pairs_left -= greater(size * size, kTuning.pairs_in_least_group);
    if (pairs_left < 0 || size > team.threads()) {
      team.sync();
      return false;
    }

    simt::trace(Path::kMendGroup);
    const bool has_word = team.thread() < size;
    const u32 word = words[begin + (has_word ? team.thread() : 0)];
    int place = begin;
#pragma unroll 2
    for (int i = 0; i < (has_word ? size : 0); ++i) place += precedes(words[begin + i], word) ? 1 : 0;
    team.sync();
    if (has_word) words[place] = word;
    descents &= ~low_bits(clamp(begin + size - first, 0, kItems));
  }
}

}  // namespace segsort
