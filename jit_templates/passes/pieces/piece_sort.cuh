// The ways in which a team sorts one piece. Each has two steps:
//   sort(record, work_out_again)  record() gives the warp's Record. The other is called around a merge sort, which has
//                                 no registers to spare for the caller
//   write()
#pragma once

#include "passes/pieces/sort_by_words.cuh"
#include "tile/comparison_sort.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class SortByComparator {
 public:
  SEGSORT_DEVICE SortByComparator(const Job& job, const Io& io) : sort_(job, io) {}

  SEGSORT_DEVICE void sort(auto /*record*/, auto /*work_out_again*/) { sort_.sort(); }
  SEGSORT_DEVICE void write() const { sort_.write(); }

 private:
  ComparisonSort<Job, Io> sort_;
};

template <class Job>
using Record = WarpRecord<Unsigned<Job::kTraits.radix_key_size()>>;

template <class Job, class Io>
using PieceSort = Choose<Job::Order::kHasRadixKeys, SortByWords<Job, Io>, SortByComparator<Job, Io>>;

}  // namespace segsort::pieces
