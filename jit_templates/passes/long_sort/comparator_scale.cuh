// A scale (see scales.cuh) that needs nothing but comparisons. Splitters cut the keys into cells, and a cell has a
// bucket for the keys that equal its splitter, and one for the rest.
#pragma once

#include "passes/long_sort/sample.cuh"
#include "passes/long_sort/splitters.cuh"

namespace segsort::long_sort {

template <class Job>
class ComparatorScale {
  using Key = typename Job::Key;
  using Splitter = Choose<Key::kIsNarrow, Cell<Key>, Key>;
  static constexpr int kSamples = Job::kPolicy.long_sort.samples_per_thread;

 public:
  static constexpr int kFewestBuckets = 0;
  static constexpr int kMostBuckets = 512;

  struct Storage : Sample<Job> {
    u32 order[Job::kPolicy.long_sort.most_samples()];
  };

  SEGSORT_DEVICE Verdict make(const Job& job, const Team& team, Storage& storage, int buckets) {
    simt::trace(Path::kLongSortSplitters);
    const int count = simt::uniform(storage.count);
    const auto keys = storage.keys(job);
    for (int i = team.thread(); i < count; i += team.threads()) storage.order[i] = i;
    team.sync();
    const auto less = [&](u32 a, u32 b) {
      return job.order().comes_before(keys, storage.indices[a], storage.indices[b]);
    };
    MergeSort<Job::kPolicy.merge_sort, kSamples, Ties::kFree, u32, decltype(less)>(team, storage.order, nullptr,
                                                                                   {0, count, count}, less)
        .sort();
    const int depth = depth_for(buckets);
    for (int cell = team.thread(); cell < 1 << depth; cell += team.threads()) {
      Splitter& splitter = splitters_[node_of_cell(cell, depth)];
      const i64 index = storage.indices[storage.order[cell * count >> depth]];
      if constexpr (Key::kIsNarrow) splitter = cell_of(keys[index]);
      if constexpr (!Key::kIsNarrow) splitter = keys[index];
    }
    return {2, 2, kMostBuckets};
  }

  SEGSORT_DEVICE void find_buckets(const auto& order, const auto& keys, int buckets, auto& found) const {
    // Returns whether a comes before b, of a key and a splitter.
    const auto compare = [&](int item, u32 node, bool key_is_first) {
      return keys.with_key(item, [&](const void* key) {
        const auto with = [&](const void* other) {
          return order.comes_before(key_is_first ? key : other, key_is_first ? other : key);
        };
        if constexpr (Key::kIsNarrow) {
          const auto splitter = untyped(splitters_[node]);
          return with(&splitter);
        } else {
          return with(splitters_ + node);
        }
      });
    };
    const int depth = depth_for(buckets);
#pragma unroll
    for (u32& node : found.at) node = 1;
#pragma unroll 1
    for (int step = 0; step < depth; ++step) {
#pragma unroll
      for (int i = 0; i < keys.kKeys; ++i) found[i] = 2 * found[i] + (compare(i, found[i], true) ? 0 : 1);
    }
#pragma unroll
    for (int i = 0; i < keys.kKeys; ++i) {
      const u32 cell = found[i] - (1 << depth);
      found[i] = 2 * cell + (compare(i, node_of_cell(cell, depth), false) ? 1 : 0);
    }
  }

 private:
  static SEGSORT_DEVICE int depth_for(int buckets) { return bit_width(buckets) - 2; }

  Splitter splitters_[kMostBuckets / 2];
};

}  // namespace segsort::long_sort
