// Listed items that follow each other in a row's order, and where a goal lies among them. For a whole warp.
#pragma once

#include "passes/nucleus/list.cuh"
#include "sampling/rule.h"

namespace segsort::nucleus {

template <class Job>
struct Run {
  using Listed = typename List<Job>::Storage;

  int first = 0;
  int size = 0;

  // With the list's own sums and indices, these give those of the row.
  u64 unlisted_weight = 0;
  u32 unlisted = 0;

  // The sums are those of all earlier items of the row.
  static SEGSORT_DEVICE Run of(const Listed& list, int first, int size, u64 weight_before, u32 count_before) {
    return {first, size, weight_before - weight_through(list, first - 1), count_before - first};
  }

  SEGSORT_DEVICE bool has(const Listed& list, Goal goal) const {
    if (size == 0) return false;
    const int last = first + size - 1;
    if (goal.by == Goal::kWord) return list.words[first] <= goal.target && goal.target <= list.words[last];
    if (goal.by == Goal::kCount) return u32(goal.target) - 1 - unlisted - first < u32(size);
    const u64 target = goal.target - unlisted_weight;
    return weight_through(list, first - 1) < target && target <= list.through[last];
  }

  // Past the run, it gives the last item.
  SEGSORT_DEVICE Mark find(const Listed& list, Goal goal) const {
    const int index = first + index_of(list, goal);
    return {goal.by == Goal::kWord ? goal.target : list.words[greater(index, 0)],
            unlisted_weight + weight_through(list, index), unlisted + index + 1};
  }

 private:
  static SEGSORT_DEVICE u64 weight_through(const Listed& list, int index) {
    return index >= 0 ? list.through[index] : 0;
  }

  SEGSORT_DEVICE int index_of(const Listed& list, Goal goal) const {
    if (size == 0) return -1;
    if (goal.by == Goal::kCount) return clamp(int(u32(goal.target) - unlisted) - first, 1, size) - 1;
    const bool by_word = goal.by == Goal::kWord;
    const u64* const measures = (by_word ? list.words : list.through) + first;
    const u64 target = by_word ? goal.target + 1 : lesser(goal.target - unlisted_weight, measures[size - 1]);
    return count_in_warp(size, [&](int index) { return measures[index] < target; }) - (by_word ? 1 : 0);
  }
};

}  // namespace segsort::nucleus
