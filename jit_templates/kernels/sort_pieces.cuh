// Sorts the pieces of every class. In each round a block splits into as many teams of one class as it has room for.
// The rounds of all classes, the largest first, are dealt to the blocks in turn.
#pragma once

#include "block/piece_sort.cuh"
#include "plan/work_lists.cuh"

namespace segsort {

struct PieceClass {
  u64 pieces;
  u64 end_round;
};

struct PieceStorage {
  TileStorage<kLongestPiece> tiles;
  Mailbox mailboxes[kPieceWarps];
  PieceClass classes[kPieceWarps];  // class w is for w + 1 warps
};

// Segments of one length that fit on chip need no list.
SEGSORT_DEVICE bool segments_are_pieces(const Params& params) {
  return !kHasOffsets && params.segments.longest <= kLongestPiece;
}

// Exact for operands up to 16, and far cheaper than dividing integers.
SEGSORT_DEVICE int small_quotient(int dividend, int divisor) { return int((float(dividend) + 0.5F) / float(divisor)); }

SEGSORT_DEVICE void count_rounds(const Params& params, PieceClass* classes) {
  const int lane = simt::thread_index();
  const int warps = kPieceWarps - lane;
  u64 pieces = 0;
  if (warps > 0 && segments_are_pieces(params)) {
    pieces = warps == warps_for(int(params.segments.longest)) ? params.segments.count : 0;
  } else if (warps > 0) {
    pieces = lesser(params.tables.counters->pieces[warps - 1], params.tables.lists[warps - 1].capacity);
  }
  const u64 rounds = pieces == 0 ? 0 : ceil_div(pieces, u64(kPieceWarps / warps));
  const u64 end_round = warp_inclusive_sum(rounds, lane);
  if (warps > 0) classes[warps - 1] = {pieces, end_round};
}

// A warp's part in a round.
struct Assignment {
  int warps = kPieceWarps;  // 0 after the last round
  Piece piece{};            // empty if the warp has no team, or its team no piece

  SEGSORT_DEVICE int team() const { return small_quotient(warp_of(simt::thread_index()), warps); }

  SEGSORT_DEVICE void advance_to(u64 round, const Params& params, const PieceClass* classes) {
    piece = {};
    while (warps > 0 && round >= classes[warps - 1].end_round) --warps;
    if (warps == 0) return;
    const int teams = small_quotient(kPieceWarps, warps);
    const u64 entry = (round - (warps < kPieceWarps ? classes[warps].end_round : 0)) * teams + team();
    if (team() >= teams || entry >= classes[warps - 1].pieces) return;
    const u64 length = params.segments.longest;
    piece = segments_are_pieces(params) ? Piece{length, kInput, entry * length}
                                        : simt::global(params.tables.lists[warps - 1].pieces)[entry];
  }

  SEGSORT_DEVICE void prefetch(const Arrays& arrays) const {
    if (piece.length == 0) return;
    const int thread = simt::thread_index() - team() * warps * kWarpSize;
    const Route route{arrays, Place(piece.place), kOutput};
    prefetch_elements(route.source_keys() + piece.begin, int(piece.length), thread, warps * kWarpSize);
  }
};

SEGSORT_DEVICE void sort_pieces(const Params& params) {
  PieceStorage& storage = shared_storage<PieceStorage>();
  if (simt::thread_index() < kWarpSize) count_rounds(params, storage.classes);
  sync_block();

  u64 round = simt::block_index();
  Assignment next;
  next.advance_to(round, params, storage.classes);
  while (next.warps > 0) {
    const Assignment now = next;
    round += simt::block_count();
    next.advance_to(round, params, storage.classes);

    if (now.piece.length > 0) {
      const int first_warp = now.team() * now.warps;
      const Team team{simt::thread_index() - first_warp * kWarpSize, now.warps, 1 + now.team(), storage.mailboxes + first_warp};
      const Tile tile(team, storage.tiles, first_warp * kSlotsPerWarp);
      const PieceLayout layout{i64(now.piece.begin), int(now.piece.length)};
      const Route route{params.arrays, Place(now.piece.place), kOutput};
      PieceSort(tile, layout, route).run([&] {
        if (kBlock.values_replace_keys && Value::kUnits == 1 && route.reads_values()) {
          prefetch_elements(route.source_values() + layout.begin, layout.length, team.thread, team.threads());
        }
        next.prefetch(params.arrays);
      });
      team.sync();
    }
    if (next.warps != now.warps) sync_block();
  }
}

}  // namespace segsort

SEGSORT_KERNEL(sort_pieces)
