// What the steps of one level share: where its items are, and a range's share of each table.
#pragma once

#include "grid/count_tree.cuh"
#include "passes/partition/intake.cuh"
#include "warp/digit_rank.cuh"

namespace segsort::partition {

// An item carries its bucket as a digit: the bucket's bits reversed, which is the order in which the search finds them.
SEGSORT_DEVICE u32 digit_of_bucket(int bucket, int bucket_bits) {
  return simt::reverse_bits(bucket) >> (32 - bucket_bits);
}

template <class Job>
struct LevelView {
  using RadixKey = typename Job::Order::RadixKey;
  using Range = RangeOf<Job>;
  using Chunk = segsort::Chunk<const Range>;

  static constexpr TileShape kShape = Job::kPolicy.partition.tile;
  static_assert(kShape.threads >= kMostBuckets && Job::kPolicy.chunks.shortest() % kShape.slots() == 0);

  const Job& job;
  int number;

  SEGSORT_DEVICE const Tables& tables() const { return job.params.partition; }
  SEGSORT_DEVICE const Level& totals() const { return tables().counters->levels[number & 1]; }
  SEGSORT_DEVICE const Range& range(u32 index) const { return ranges_of(job, number)[index]; }
  SEGSORT_DEVICE Chunk chunk(u64 index) const { return {ranges_of(job, number), tables().range_of_chunk, index}; }

  // Each level moves its items from one spare copy to the other. The first may read the input.
  SEGSORT_DEVICE auto source(const Range& range) const {
    const Place place = starts_in_input() && number == 0 ? kInput : writes_second_spare() ? kSpare : kSecondSpare;
    return job.source_around(place, range.part.begin);
  }
  SEGSORT_DEVICE auto sink() const { return job.sink(writes_second_spare() ? kSecondSpare : kSpare); }

  static SEGSORT_DEVICE bool tallies(const Range& range) {
    return Job::kTraits.may_tally() && simt::uniform(range.tallies) != 0;
  }

  SEGSORT_DEVICE SegmentKeys segment_of(const Range& range) const {
    if constexpr (!Job::Window::kMaySkip) return {};
    return simt::global(tables().segments[number & 1])[&range - ranges_of(job, number)];
  }

  // Whether the window looks at any of these places of a range.
  SEGSORT_DEVICE bool wants(const Range& range, i64 begin, i64 length) const {
    if constexpr (Job::Window::kMaySkip) {
      const SegmentKeys keys = segment_of(range);
      return job.window().wants(begin - keys.begin, begin - keys.begin + length, keys.count);
    }
    return true;
  }

  // Bucket b of a range holds the radix keys above splitter b - 1, up to splitter b.
  SEGSORT_DEVICE RadixKey* splitters(const Range& range) const {
    return simt::global(static_cast<RadixKey*>(tables().splitters)) + range.first_splitter;
  }

  SEGSORT_DEVICE u64* counts(const Range& range) const { return simt::global(tables().counts) + range.first_count; }

  // The counts of a bucket in the range's chunks.
  SEGSORT_DEVICE auto count_tree(const Range& range, int bucket) const {
    return CountTree<Job::kPolicy.chunks.tree_reads_in_flight>(counts(range), range.chunks.count, range.bucket_bits,
                                                               bucket);
  }

  // Counting leaves each item's digit here for scattering, tile after tile.
  SEGSORT_DEVICE u32* digits(const Chunk& chunk) const {
    return simt::global(tables().digits) + chunk.array.first_digit_row * kWarpSize + chunk.begin() / 4;
  }

  // Both steps give an item to the same thread, so a stored word holds four digits of one thread. This is where a
  // thread's word i is, in its tile's words.
  static SEGSORT_DEVICE int digit_word_index(const Team& team, int i) {
    return (team.warp * Digits<kShape.items_per_thread>::kWords + i) * kWarpSize + team.lane;
  }

  // Whether that word is stored, in a tile of this many items.
  static SEGSORT_DEVICE bool has_digit_word(const Team& team, int i, int items) {
    return team.warp * kShape.slots_per_warp() + i * kDigitRowItems < items;
  }

 private:
  SEGSORT_DEVICE bool starts_in_input() const { return Job::LongSegments::sorts_from(job) == kInput; }
  SEGSORT_DEVICE bool writes_second_spare() const { return (number % 2 == 1) == starts_in_input(); }
};

}  // namespace segsort::partition
