// Appends work to the lists in scratch. They have room for all that disjoint segments can add; when overlapping ones
// add more, the rest is dropped.
#pragma once

#include "keys/image.cuh"
#include "warp/collectives.cuh"

namespace segsort {

constexpr int kLongestPiece = kPieceWarps * kPieceItemsPerWarp;

SEGSORT_DEVICE int warps_for(int length) { return ceil_div(length, kPieceItemsPerWarp); }

SEGSORT_DEVICE void store_piece(const PieceList& list, u64 entry, i64 begin, int length, Place place) {
  if (entry < list.capacity) list.pieces[entry] = Piece(begin, length, place);
}

// Each lane of a warp adds a piece, unless its length is 0. Lanes of one class share an atomic, and stay in order.
SEGSORT_DEVICE void add_pieces(const Tables& tables, int lane, i64 begin, int length, Place place) {
  const int warps = warps_for(length);
  u32 peers = ~0U;
#pragma unroll
  for (int bit = 1; bit <= kPieceWarps; bit *= 2) peers &= simt::match_bit(warps, bit);
  const int rank = count_before(peers, lane);
  u64 first = 0;
  if (warps > 0 && rank == 0) first = simt::atomic_add(&tables.counters->pieces[warps - 1], u64(simt::popcount(peers)));
  first = broadcast(first, lowest_bit(peers));
  if (warps > 0) store_piece(tables.lists[warps - 1], first + rank, begin, length, place);
}

SEGSORT_DEVICE Range<Image>* ranges_of(const Tables& tables, int level) {
  return simt::global(static_cast<Range<Image>*>(tables.ranges[level & 1]));
}

SEGSORT_DEVICE void add_range(const Tables& tables, int level, i64 begin, i64 length, Bounds bounds, bool stalled) {
  Level& totals = tables.counters->levels[level & 1];
  simt::atomic_add(&totals.items, u64(length));
  Range<Image> range{};
  range.low = bounds.low;
  range.high = bounds.high;
  range.begin = begin;
  range.length = length;
  range.stalled = stalled;
  ranges_of(tables, level)[simt::atomic_add(&totals.ranges, u64{1})] = range;
}

// The tables for long segments are sized for num_items items in all.
SEGSORT_DEVICE bool admit_long_segment(const Params& params, i64 length) {
  u64* admitted = &params.tables.counters->long_items;
  const u64 room = params.num_items - length;
  // The first look keeps the sum from growing without bound.
  return simt::load_relaxed(admitted) <= room && simt::atomic_add(admitted, u64(length)) <= room;
}

}  // namespace segsort
