// Items that follow each other in a row's order, sorted on chip, with the weight through each.
#pragma once

#include "block/merge_sort.cuh"
#include "policy.h"
#include "sampling/rule.h"

namespace segsort::nucleus {

using namespace sampling;

template <SamplingPolicy kPolicy, MergeSortTuning kSortTuning>
class List {
  static constexpr int kItems = kPolicy.listed_per_thread;

 public:
  static constexpr u32 kRoom = kPolicy.threads * kItems;

  struct Storage {
    u64 words[kRoom];
    u64 through[kRoom];
    u32 appended;
  };

  SEGSORT_DEVICE List(const Team& team, Storage& storage) : team_(team), storage_(storage) {}

  // It holds barriers.
  SEGSORT_DEVICE void clear() {
    team_.sync();
    if (team_.thread() == 0) storage_.appended = 0;
    size_ = 0;
    team_.sync();
  }

  // For any thread, which stops once it has found no room.
  SEGSORT_DEVICE void append(u64 word, bool& has_room) const {
    if (!has_room) return;
    const u32 place = simt::atomic_add(&storage_.appended, 1U);
    has_room = place < kRoom;
    if (has_room) storage_.words[place] = word;
  }

  // After a barrier, given the sums of all earlier items. Returns false, and stays empty, if they do not fit.
  SEGSORT_DEVICE bool complete(const Weigher& weigh, u32 count_before, u64 weight_before) {
    const int size = simt::uniform(int(storage_.appended));
    if (size > int{kRoom}) return false;
    size_ = size;
    before_ = {0, weight_before, count_before};
    size <= kPolicy.few ? order_by_pairs(weigh) : sort_and_sum(weigh);
    team_.sync();
    return true;
  }

  SEGSORT_DEVICE bool has(Goal goal) const {
    if (size_ == 0) return false;
    const u64 first = goal.by == Goal::kWord ? storage_.words[0] : 1 + measure(goal, before_);
    return first <= goal.target && goal.target <= measure(goal, mark_at(size_ - 1));
  }

  // For a whole warp. Past the list, it gives the last item.
  SEGSORT_DEVICE Mark find(Goal goal) const {
    if (size_ == 0) return before_;
    const bool by_word = goal.by == Goal::kWord;
    const u64 target = lesser(goal.target, measure(goal, mark_at(size_ - 1))) + (by_word ? 1 : 0);
    const int below = count_in_warp(size_, [&](int index) { return measure(goal, mark_at(index)) < target; });
    return mark_at(by_word ? below - 1 : below);
  }

 private:
  static SEGSORT_DEVICE u64 measure(Goal goal, const Mark& mark) {
    return goal.by == Goal::kWord ? mark.word : goal.by == Goal::kWeight ? mark.weight : mark.count;
  }

  SEGSORT_DEVICE Mark mark_at(int index) const {
    return {storage_.words[index], storage_.through[index], before_.count + index + 1};
  }

  // Neighbouring lanes share the comparisons of one item.
  SEGSORT_DEVICE void order_by_pairs(const Weigher& weigh) const {
    constexpr int kLanes = kPolicy.threads / kPolicy.few;
    const int item = team_.thread() / kLanes;
    const u64 word = item < size_ ? storage_.words[item] : 0;
    if (team_.thread() % kLanes == 0) storage_.through[item] = weigh(logit_in(word));
    team_.sync();
    u64 through = 0;
    u32 rank = 0;
#pragma unroll 4
    for (int other = team_.thread() % kLanes; other < (item < size_ ? size_ : 0); other += kLanes) {
      through += storage_.words[other] <= word ? storage_.through[other] : 0;
      rank += storage_.words[other] < word ? 1 : 0;
    }
#pragma unroll
    for (int mask = 1; mask < kLanes; mask *= 2) {
      through += shuffle_xor(through, mask);
      rank += shuffle_xor(rank, mask);
    }
    team_.sync();
    if (item >= size_ || team_.thread() % kLanes > 0) return;
    storage_.words[rank] = word;
    storage_.through[rank] = before_.weight + through;
  }

  SEGSORT_DEVICE void sort_and_sum(const Weigher& weigh) const {
    simt::trace(Path::kNucleusSorted);
    MergeSort<kSortTuning, kItems, Ties::kFree, u64>(team_, storage_.words, nullptr, {0, size_, size_}).sort();
    const int first = team_.thread() * kItems;
    u64 through[kItems];
    u64 own = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i)
      through[i] = own += first + i < size_ ? weigh(logit_in(storage_.words[first + i])) : 0;
    const u64 earlier = before_.weight + team_.exclusive_sum(own);
#pragma unroll
    for (int i = 0; i < kItems; ++i) storage_.through[first + i] = earlier + through[i];
  }

  const Team& team_;
  Storage& storage_;
  int size_ = 0;
  Mark before_;
};

}  // namespace segsort::nucleus
