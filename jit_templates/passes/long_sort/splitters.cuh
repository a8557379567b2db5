// Buckets for any radix keys. Splitters from the sorted sample cut the keys into cells. A cell's first bucket has the
// keys that equal its splitter, and the rest spread over its other buckets by their values.
#pragma once

#include "order/line.cuh"
#include "passes/long_sort/tables.h"
#include "policy.h"

namespace segsort::long_sort {

// Splitters form a search tree with its root at 1, so that those of one depth lie in different banks. A cell's own is
// where the search last went right. The first cell has node 0, which is not searched and so also takes lesser keys.
SEGSORT_DEVICE int node_of_cell(u32 cell, int depth) {
  const u32 leaf = cell | 1U << depth;
  return int(leaf >> (lowest_bit(leaf) + 1));
}

template <class Job>
class Splitters {
  using Encoding = typename Job::Order::Encoding;
  using RadixKey = typename Encoding::RadixKey;
  static constexpr Policy kPolicy = Job::kPolicy.long_sort;

 public:
  static constexpr int kShallow = 5;
  static constexpr int kDeep = 7;  // where many keys are frequent, so that more of them get buckets of their own

  // For a team with a thread for each cell of the deep tree.
  SEGSORT_DEVICE Verdict make(const Team& team, const auto& sample, int buckets, RadixKey* sorted) {
    static_assert(kPolicy.cut_warps * kWarpSize == 1 << kDeep);
    simt::trace(Path::kLongSortSplitters);
    const int count = sample.count;
    sample.sort_into(sorted);

    const int cell = team.thread();
    const int rank = start_of(cell, kDeep, count);
    const bool is_new_and_frequent = cell > 0 && rank > 0 && sorted[rank] == sorted[rank - 1] &&
                                     sorted[rank] != sorted[start_of(cell - 1, kDeep, count)];
    const bool has_many_frequent = team.count(is_new_and_frequent) >= kPolicy.many_frequent_keys;
    const int depth = has_many_frequent && buckets >= 2 << kDeep ? kDeep : kShallow;
    if (cell < 1 << depth) {
      const RadixKey low = sorted[start_of(cell, depth, count)];
      tree_[node_of_cell(cell, depth)] = low;
      lines_[cell] = Line<Encoding>::between(sample.encoding, {low, sorted[start_of(cell + 1, depth, count)]});
    }
    if (cell == 0) depth_ = depth;
    return {u16(buckets >> depth), 1, u16(buckets), has_many_frequent};
  }

  SEGSORT_DEVICE bool is_deep() const { return depth_ == kDeep; }

  template <int kDepth>
  SEGSORT_DEVICE u32 bucket_of(Encoding encoding, RadixKey scalar, int buckets) const {
    const RadixKey key = encoding.encode(scalar);
    u32 node = 1;
#pragma unroll
    for (int step = 0; step < kDepth; ++step) node = 2 * node + (key < tree_[node] ? 0 : 1);
    const u32 cell = node - (1 << kDepth);
    const int per_cell = buckets >> kDepth;
    const Line<Encoding> line = lines_[cell];
    const u32 step = line.step_of(encoding, scalar, float(per_cell - 2));
    return cell * per_cell + (key <= line.low ? 0 : step + 1);
  }

 private:
  // Among the sorted samples. The two outer cells at each end are small, since a tail is far from even.
  static SEGSORT_DEVICE int start_of(int cell, int depth, int count) {
    const int cells = 1 << depth;
    const auto in_tail = [](int outer) { return outer < 2 ? outer : 4; };
    const int eighths = 4 + (cell - 2) * (8 * cells - 8) / (cells - 4);  // of a mean cell
    return clamp(eighths, in_tail(cell), 8 * cells - in_tail(cells - cell)) * (count - 1) >> (depth + 3);
  }

  Line<Encoding> lines_[1 << kDeep];
  RadixKey tree_[1 << kDeep];
  int depth_;
};

}  // namespace segsort::long_sort
