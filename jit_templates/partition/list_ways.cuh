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
  const i64 end = broadcast(begin + length, last_of_run);
  return (continuing >> lane & 1) != 0 ? 0 : end - begin;
}

// Thread w has way w, which will be at `place`; threads past the last way have length 0.
SEGSORT_DEVICE void list_ways(const Params& params, const Team& team, const Range<Image>& range, int level, Place place,
                              i64 begin, i64 length) {
  const Tables& tables = params.tables;
  const bool is_crumb = length <= kLongestCrumb;
  const Part way = slice(range.part, begin - range.part.begin, join_crumbs(team.lane, begin, length));
  Piece piece{};
  if (is_crumb && way.kept > 0) {
    piece = Piece::part(way, place, kOutput);
  } else if (way.kept > 0) {
    const Image* splitters = splitters_of(tables, range);
    const Bounds bounds{team.thread() == 0 ? range.low : Image(splitters[team.thread() - 1] + 1),
                        splitters[team.thread()]};
    // Equal keys are in order, and in a sort the second spare is the output.
    if (bounds.low >= bounds.high) {
      if (kTopK || place != kSecondSpare) piece = add_full_copies(tables, way, place);
    } else if (way.length > kLongestPiece) {
      add_range(params, level + 1, way, bounds, range.stalled || way.length > range.part.length / 2);
    } else {
      piece = Piece::part(way, place, kOutput);
    }
  }
  add_pieces(tables, team.lane, piece);
}

}  // namespace segsort
