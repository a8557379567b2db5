// Lists a range for a level of the partition, and gives it its share of each table.
#pragma once

#include "grid/chunks.cuh"
#include "io/segments.cuh"
#include "passes/partition/tables.h"
#include "policy.h"

namespace segsort::partition {

template <class Job>
using RangeOf = Range<typename Job::Order::RadixKey>;

template <class Job>
SEGSORT_DEVICE RangeOf<Job>* ranges_of(const Job& job, int level) {
  return simt::global(static_cast<RangeOf<Job>*>(job.params.partition.ranges[level & 1]));
}

// Enough buckets to make pieces of the aimed length, spread evenly over the fewest levels.
template <class Job>
SEGSORT_DEVICE int bucket_bits_for(i64 length, bool stalled) {
  constexpr PartitionPolicy kPolicy = Job::kPolicy.partition;
  const int bits = greater(2, bit_width(u64(length - 1) / kPolicy.aimed_length));
  const int bucket_bits = ceil_div(bits, ceil_div(bits, kMostBucketBits));
  return stalled ? greater(bucket_bits, kPolicy.even_bits) : bucket_bits;
}

// For one thread.
template <class Job>
SEGSORT_DEVICE void add_range(const Job& job, int level, Part part, SegmentKeys segment,
                              Bounds<typename Job::Order::RadixKey> bounds, bool stalled) {
  constexpr ChunkPolicy kChunks = Job::kPolicy.chunks;
  // Bare keys that have few radix keys are counted and then made anew.
  const bool tallies =
      Job::kTraits.may_tally() && bounds.high - bounds.low < kMostBuckets && Job::Order::Encoding::is_unique(bounds);
  const int bucket_bits = tallies ? 0 : bucket_bits_for<Job>(part.length, stalled);
  const int least_bits = greater(kChunks.shortest_bits, bucket_bits + Job::kPolicy.partition.items_per_count_bits);
  const i64 items = job.args().num_items;
  const int chunk_bits =
      tallies ? chunk_bits_for(items, kChunks.most_long, least_bits) : chunk_bits_for(items, kChunks.most, least_bits);

  Level& totals = job.params.partition.counters->levels[level & 1];
  const u64 index = simt::atomic_add(&totals.ranges, u64{1});
  const Chunks chunks = number_chunks(part.length, chunk_bits, &totals.chunks);
  if constexpr (Job::Window::kMaySkip) job.params.partition.segments[level & 1][index] = segment;
  ranges_of(job, level)[index] = {
      .low = bounds.low,
      .high = bounds.high,
      .part = part,
      .stalled = stalled,
      .tallies = tallies,
      .bucket_bits = u8(bucket_bits),
      .chunks = chunks,
      .first_splitter = simt::atomic_add(&totals.splitters, u64{1} << bucket_bits),
      .first_count = simt::atomic_add(&totals.counts, tallies ? kMostBuckets : u64{chunks.count} << bucket_bits),
      .first_digit_row = simt::atomic_add(&totals.digit_rows, ceil_div<u64>(part.length, kDigitRowItems))};
}

// passes/plan/kernel.cuh says what an intake is.
struct Intake {
  static constexpr bool kListsPiecesFromSpares = true;
  static constexpr bool kListsPiecesToSpares = false;

  static SEGSORT_DEVICE Place sorts_from(const auto& /*job*/) { return kInput; }

  template <class Job>
  static SEGSORT_DEVICE void add_segments(const Job& job, int /*lane*/, const Segment& segment, bool is_long) {
    if (is_long) add(job, part_of(job, segment));
  }

  template <class Job>
  static SEGSORT_DEVICE void add_part(const Job& job, int lane, const Part& part) {
    if (lane == 0) add(job, part);
  }

 private:
  template <class Job>
  static SEGSORT_DEVICE void add(const Job& job, const Part& part) {
    add_range(job, 0, part, {part.begin, part.length}, {0, Job::Order::Encoding::kGreatest}, false);
  }
};

}  // namespace segsort::partition
