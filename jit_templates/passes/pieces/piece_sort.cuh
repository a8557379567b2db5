// The ways in which a team sorts one piece. Each has two steps, where record() gives the warp's BucketRecord:
//   sort(record, after_failure)  calls the latter after each attempt that has failed. The last is a merge sort
//   write(record)
#pragma once

#include "passes/pieces/sort_by_key_words.cuh"
#include "passes/pieces/sort_by_prefixes.cuh"
#include "tile/comparison_sort.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class SortByComparator {
 public:
  SEGSORT_DEVICE SortByComparator(const Job& job, const Io& io) : sort_(job, io) {}

  SEGSORT_DEVICE void sort(auto /*record*/, auto /*after_failure*/) { sort_.sort(); }
  SEGSORT_DEVICE void write(auto /*record*/) const { sort_.write(); }

 private:
  ComparisonSort<Job, Io> sort_;
};

template <class Job, class Io>
using PieceSort = Choose<!Job::Order::kHasRadixKeys, SortByComparator<Job, Io>,
                         Choose<Job::kTraits.keys_are_words(), SortByKeyWords<Job, Io>, SortByPrefixes<Job, Io>>>;

}  // namespace segsort::pieces
