// Lists the ways of a range as further work: pieces to sort on chip, or ranges for the next level.
#pragma once

#include "partition/chunk.cuh"

namespace segsort {

// Returns this lane's length once each run of crumbs has become one way, held by its first lane.
SEGSORT_DEVICE i64 join_crumbs(int lane, i64 begin, i64 length) {
  constexpr int kGroup = 1 << kEvenWayBits;
  static_assert(kGroup * kLongestCrumb <= kLongestPiece);
  const u32 crumbs = simt::ballot(length <= kLongestCrumb);
  const u32 continuing = crumbs & crumbs << 1 & ~simt::ballot(lane % kGroup == 0);
  const int last_of_run = lane + lowest_bit(~(continuing >> lane >> 1));
  const i64 end = i64(broadcast(u64(begin + length), last_of_run));
  return (continuing >> lane & 1) != 0 ? 0 : end - begin;
}

// Equal keys are in order already, so any division into pieces will copy them out. Leaves the remainder.
SEGSORT_DEVICE void add_full_pieces(const Tables& tables, Place place, i64& begin, i64& length) {
  const i64 pieces = length / kLongestPiece;
  const u64 first = simt::atomic_add(&tables.counters->pieces[kPieceWarps - 1], u64(pieces));
  for (i64 i = 0; i < pieces; ++i, begin += kLongestPiece, length -= kLongestPiece) {
    store_piece(tables.lists[kPieceWarps - 1], first + i, begin, kLongestPiece, place);
  }
}

// Thread w has way w, which will be at `place`; threads past the last way have length 0.
SEGSORT_DEVICE void list_ways(const Tables& tables, const Team& team, const Range<Image>& range, int level, Place place,
                              i64 begin, i64 length) {
  const bool is_crumb = length <= kLongestCrumb;
  length = join_crumbs(team.lane, begin, length);
  if (!is_crumb) {
    const Image* splitters = splitters_of(tables, range);
    const Bounds bounds{team.thread() == 0 ? range.low : Image(splitters[team.thread() - 1] + 1),
                        splitters[team.thread()]};
    const bool all_equal = bounds.low >= bounds.high;
    if (all_equal && place == kOutput) {
      length = 0;
    } else if (length > kLongestPiece && all_equal) {
      add_full_pieces(tables, place, begin, length);
    } else if (length > kLongestPiece) {
      add_range(tables, level + 1, begin, length, bounds, range.stalled || length > range.length / 2);
      length = 0;
    }
  }
  add_pieces(tables, team.lane, begin, int(length), place);
}

}  // namespace segsort
