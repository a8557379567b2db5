// Listed items that follow each other in a row's order, and where a goal lies among them.
#pragma once

#include "passes/nucleus/list.cuh"
#include "sampling/rule.h"
#include "thread/search.cuh"

namespace segsort::nucleus {

template <class Job>
struct Run {
  using Listed = typename List<Job>::Storage;

  int first = 0;
  int size = 0;
  Mark before{};  // the sums of all earlier items of the row

  SEGSORT_DEVICE bool has(const Listed& list, Goal goal) const {
    if (size == 0) return false;
    const u64 least = goal.by == Goal::kWord ? list.words[first] : 1 + measure(goal, before);
    return least <= goal.target && goal.target <= measure(goal, mark_at(list, size - 1));
  }

  // Past the run, it gives the last item.
  SEGSORT_DEVICE Mark find(const Listed& list, Goal goal) const {
    const bool by_word = goal.by == Goal::kWord;
    Mark mark = before;
    if (size > 0) mark = mark_at(list, index_of(list, goal));
    if (by_word) mark.word = goal.target;
    return mark;
  }

 private:
  static SEGSORT_DEVICE u64 measure(Goal goal, const Mark& mark) {
    return goal.by == Goal::kWord ? mark.word : goal.by == Goal::kWeight ? mark.weight : mark.count;
  }

  SEGSORT_DEVICE int index_of(const Listed& list, Goal goal) const {
    if (goal.by == Goal::kCount) return clamp(int(goal.target - before.count), 1, size) - 1;
    const bool by_word = goal.by == Goal::kWord;
    const u64* const measures = (by_word ? list.words : list.through) + first;
    const u64 target = by_word ? goal.target + 1 : lesser(goal.target - unlisted_weight(list), measures[size - 1]);
    return first_true(0, size, [&](int index) { return measures[index] >= target; }) - (by_word ? 1 : 0);
  }

  SEGSORT_DEVICE u64 unlisted_weight(const Listed& list) const {
    return before.weight - (first > 0 ? list.through[first - 1] : 0);
  }

  SEGSORT_DEVICE Mark mark_at(const Listed& list, int index) const {
    return {list.words[first + index], unlisted_weight(list) + list.through[first + index], before.count + index + 1};
  }
};

}  // namespace segsort::nucleus
