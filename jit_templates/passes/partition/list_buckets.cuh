// Lists the buckets of a range as further work: pieces to sort on chip, or ranges for the next level.
#pragma once

#include "passes/partition/level.cuh"
#include "passes/pieces/intake.cuh"

namespace segsort::partition {

// Each lane has a bucket. Returns its length once each run of tiny ones, within aligned groups of kGroup lanes, has
// become one bucket, held by its first lane.
template <int kGroup>
SEGSORT_DEVICE i64 join_tiny_buckets(int lane, i64 begin, i64 length, bool is_tiny) {
  const u32 tiny = simt::ballot(is_tiny);
  const u32 continuing = tiny & tiny << 1 & ~simt::ballot(lane % kGroup == 0);
  const int last_of_run = lane + lowest_bit(~(continuing >> lane >> 1));
  const i64 end = broadcast(begin + length, last_of_run);
  return (continuing >> lane & 1) != 0 ? 0 : end - begin;
}

// Thread b has bucket b, which will start at index `begin` of the level's sink. Threads past the last have length 0.
template <class Job>
SEGSORT_DEVICE void list_buckets(const LevelView<Job>& level, const Team& team, const RangeOf<Job>& range, i64 begin,
                                 i64 length) {
  using RadixKey = typename Job::Order::RadixKey;
  using Piece = pieces::Piece<Job>;
  constexpr PartitionPolicy kPolicy = Job::kPolicy.partition;
  constexpr int kLongestPiece = Job::kPolicy.pieces.longest();
  static_assert(kPolicy.tiny_bucket << kPolicy.even_bits <= kLongestPiece);

  const pieces::Lists lists(level.job);
  const Place place = level.sink().place;
  const bool is_tiny = length <= kPolicy.tiny_bucket;
  const Part bucket = Job::Window::slice(range.part, begin - range.part.begin,
                                         join_tiny_buckets<1 << kPolicy.even_bits>(team.lane, begin, length, is_tiny));
  Piece piece{};
  const bool is_wanted = bucket.kept > 0 && level.wants(range, bucket.begin, bucket.length);
  if (is_tiny && is_wanted) {
    piece = Piece::part(bucket, place, kOutput);
  } else if (is_wanted) {
    const RadixKey* splitters = level.splitters(range);
    const Bounds<RadixKey> bounds{team.thread() == 0 ? range.low : RadixKey(splitters[team.thread() - 1] + 1),
                                  splitters[team.thread()]};
    if (bounds.low >= bounds.high) {
      // Equal keys are in order, and in a sort of one column the second spare is the output.
      if (Job::Window::kMayDrop || Job::Sink::Columns::kExists || place != kSecondSpare)
        piece = lists.add_full_copies(bucket, place);
    } else if (bucket.length > kLongestPiece) {
      add_range(level.job, level.number + 1, bucket, level.segment_of(range), bounds,
                range.stalled || bucket.length > range.part.length / 2);
    } else {
      piece = Piece::part(bucket, place, kOutput);
    }
  }
  lists.add(team.lane, piece);
}

}  // namespace segsort::partition
