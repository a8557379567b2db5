// The first step for a range: choose the splitters between its buckets.
#pragma once

#include "block/merge_sort.cuh"
#include "passes/partition/level.cuh"
#include "thread/sample.h"

namespace segsort::partition {

template <class Job>
class Cut {
  using RadixKey = typename Job::Order::RadixKey;
  using Range = RangeOf<Job>;
  static constexpr PartitionPolicy kPolicy = Job::kPolicy.partition;
  static constexpr int kThreads = kPolicy.tile.threads;
  static constexpr int kSamplesPerThread = kPolicy.tile.items_per_thread + 1;  // odd, for the merge sort

  template <int kItems>
  using SampleSort = MergeSort<Job::kPolicy.merge_sort, kItems, Ties::kFree, RadixKey>;

 public:
  using Storage = typename SampleSort<kSamplesPerThread>::template Storage<kThreads>;

  static SEGSORT_DEVICE void run(const LevelView<Job>& level, const Team& team, Storage& storage, u32 index) {
    const Range& range = level.range(index);
    const int bucket_bits = range.bucket_bits;
    const bool stalled = range.stalled;
    const int per_bucket = lesser(kPolicy.samples_per_bucket, kThreads * kSamplesPerThread >> bucket_bits);
    const int count = stalled || range.tallies ? 0 : per_bucket << bucket_bits;
    RadixKey* samples = storage.elements;
    simt::trace(level.number == 0 ? Path::kPartitionFirstLevel : Path::kPartitionLaterLevel);
    if (stalled) simt::trace(Path::kPartitionEvenCut);

    if (team.thread() < count) {
      const auto keys = level.source(range).keys();
      const i64 stride = range.part.length / count;
#pragma unroll kPolicy.samples_in_flight
      for (int i = team.thread(); i < count; i += kThreads) {
        const i64 at = range.part.begin + clustered_sample_position(i, stride, kPolicy.sample_cluster);
        samples[i] = level.job.order().radix_key_at(keys, at);
      }
    }
    list_chunks(team, level.tables().range_of_chunk, range.chunks, index);
    if (level.tallies(range)) return;
    team.sync();
    if (count <= kPolicy.few_samples_per_thread * kThreads) {
      SampleSort<kPolicy.few_samples_per_thread>(team, samples, nullptr, {0, count, count}).sort();
    } else {
      SampleSort<kSamplesPerThread>(team, samples, nullptr, {0, count, count}).sort();
    }

    if (const int bucket = team.thread(); bucket < 1 << bucket_bits) {
      level.splitters(range)[bucket] =
          stalled ? even_splitter(range, bucket) : sampled_splitter(range, samples, per_bucket, bucket);
    }
  }

 private:
  // A key that is chosen twice is frequent, and gets a bucket to itself, which needs no more sorting.
  static SEGSORT_DEVICE RadixKey sampled_splitter(const Range& range, const RadixKey* samples, int per_bucket,
                                                  int bucket) {
    const int last = (1 << range.bucket_bits) - 1;
    if (bucket == last) return range.high;
    // Up to CUDA 12.8, the compiler never ends if this chooses between two loads of 128 bits.
    const auto chosen = [&](int b) { return samples[(b + 1) * per_bucket - 1]; };
    const RadixKey key = chosen(bucket);
    const bool is_next_too = key == chosen(bucket + 1) && (bucket + 1 < last || key == range.high);
    const bool starts_repeat = is_next_too && (bucket == 0 || chosen(bucket - 1) != key);
    return starts_repeat && key > range.low ? key - 1 : key;
  }

  // Buckets of equal width shrink the bounds whatever the keys, so partitioning always ends.
  static SEGSORT_DEVICE RadixKey even_splitter(const Range& range, int bucket) {
    const RadixKey span = range.high - range.low;
    const RadixKey last_of_first = span >> range.bucket_bits;
    return range.low + lesser<RadixKey>(span, (last_of_first + 1) * bucket + last_of_first);
  }
};

}  // namespace segsort::partition
