// Lists a long segment for the merge sort: its first runs as pieces, and its tiles for the passes.
#pragma once

#include "plan/work_lists.cuh"

namespace segsort {

constexpr int kMergeTileItems = merge_tile_items(kPieceWarps);

SEGSORT_DEVICE int merge_passes(i64 length) {
  return length <= kLongestPiece ? 0 : bit_width(u64(length - 1) / kLongestPiece);
}

// Where runs must be, with this many passes to go, to end in the output.
SEGSORT_DEVICE Place place_before(int passes) { return passes % 2 == 0 ? kOutput : kSpare; }

// For a whole warp, with the same segment in all lanes. A piece's place is here its target.
SEGSORT_DEVICE void add_merge_segment(const Tables& tables, int lane, i64 begin, i64 length) {
  const int passes = merge_passes(length);
  const i64 full_pieces = length / kLongestPiece;
  const i64 tiles = ceil_div<i64>(length, kMergeTileItems);
  u64 first_piece = 0;
  u64 first_tile = 0;
  if (lane == 0) {
    first_piece = simt::atomic_add(&tables.counters->pieces[kPieceWarps - 1], u64(full_pieces));
    first_tile = simt::atomic_add(&tables.counters->merge_tiles, u64(tiles));
    simt::atomic_or(&tables.counters->merge_passes, (1U << passes) - 1);
  }
  first_piece = broadcast(first_piece, 0);
  first_tile = broadcast(first_tile, 0);
#pragma unroll 1
  for (i64 i = lane; i < tiles; i += kWarpSize) {
    tables.merge_tiles[first_tile + i] = {begin, length, u32(i)};
    if (i < full_pieces)
      store_piece(tables.lists[kPieceWarps - 1], first_piece + i, begin + i * kLongestPiece, kLongestPiece,
                  place_before(passes));
  }
  add_pieces(tables, lane, begin + full_pieces * kLongestPiece, lane == 0 ? int(length % kLongestPiece) : 0,
             place_before(passes));
}

// Only overlapping segments overfill a list. Some run may then be missing, and its place hold anything but keys.
SEGSORT_DEVICE bool dropped_pieces(const Tables& tables) {
  const int list = lane_index() % kPieceWarps;
  return simt::ballot(tables.counters->pieces[list] > tables.lists[list].capacity) != 0;
}

}  // namespace segsort
