// Sorts the pieces of every class, the largest first. For each class a block splits into as many teams as it has room
// for. The pieces are dealt to the blocks in turn, each class going on where the one before stopped.
#pragma once

#include "block/comparison_sort.cuh"
#include "block/piece_sort.cuh"
#include "plan/work_lists.cuh"

namespace segsort {

struct PieceClass {
  u64 pieces;
  u64 first_entry;  // of this block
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

SEGSORT_DEVICE Piece piece_at(const Params& params, int warps, u64 entry) {
  const i64 length = params.segments.longest;
  if (segments_are_pieces(params)) return Piece::whole(segment_of(params, i64(entry), i64(entry) * length, length));
  return simt::global(reinterpret_cast<const Piece*>(params.tables.lists[warps - 1].words))[entry];
}

// For one warp, with a lane for each class.
SEGSORT_DEVICE void deal_classes(const Params& params, PieceClass* classes) {
  const int lane = lane_index();
  const int warps = greater(kPieceWarps - lane, 1);
  const u64 pieces = !segments_are_pieces(params)
                         ? lesser(params.tables.counters->pieces[warps - 1], params.tables.lists[warps - 1].capacity)
                     : warps == warps_for(int(params.segments.longest)) ? params.segments.count
                                                                        : 0;
  const u32 teams = kPieceWarps / warps;
  const u32 blocks = simt::block_count();
  const u32 turns = ceil_div(u32(pieces), teams);
  const u32 first_block = (warp_inclusive_sum(turns, lane) - turns) % blocks;
  if (lane < kPieceWarps) classes[warps - 1] = {pieces, (simt::block_index() + blocks - first_block) % blocks * teams};
}

SEGSORT_DEVICE void sort_piece(const Params& params, const Tile& tile, Piece piece, Piece next) {
  const Span span{piece.begin(), piece.length(), kIndex == Index::kInSegment && piece.is_whole() ? 0 : piece.begin(),
                  piece.destination(params)};
  const Route route = piece.route(params);
  if (piece.is_in_order())
    return gather(tile.team, route, {span.begin, 0, span.to.target, span.length}, [](int i) { return i; });

  const Trip<Span> trip{tile, span, route, kTopK && !Less::kExists && 4 * span.to.kept <= span.length};
  // Any earlier, and the lines would be evicted before they are used.
  const auto prefetch = [&] {
    trip.prefetch_late_values(span.begin, span.length);
    prefetch_items(next.route(params).keys(), next.begin(), next.length(), tile.team);
    prefetch_masks(params, next.begin(), next.is_whole() ? next.length() : 0, tile.team.thread());
  };
  if constexpr (Less::kExists) {
    const ComparisonSort sort(trip);
    sort.sort();
    prefetch();
    sort.write();
  } else {
    PieceSort(trip).run(prefetch);
  }
  tile.team.sync();
}

SEGSORT_DEVICE void sort_pieces(const Params& params) {
  auto& storage = shared_storage<PieceStorage>();
  const int warp = simt::warp_index();
  if (warp == 0) deal_classes(params, storage.classes);
  sync_block();

  for (int warps = kPieceWarps; warps > 0; --warps) {
    const PieceClass& work = storage.classes[warps - 1];
    if (work.first_entry >= work.pieces) continue;
    const int teams = simt::uniform(kPieceWarps / warps);
    const int team = simt::uniform(warp / warps);
    const int first_warp = team * warps;
    const auto piece_or_none = [&](u64 entry) {
      return team < teams && entry < work.pieces ? piece_at(params, warps, entry) : Piece();
    };

    u64 entry = work.first_entry + team;
    for (Piece piece = piece_or_none(entry); piece.length() > 0;) {
      entry += simt::block_count() * teams;
      const Piece next = piece_or_none(entry);
      const Team owner{lane_index(), warp - first_warp, warps, 1 + team, storage.mailboxes + first_warp};
      sort_piece(params, Tile(owner, storage.tiles, first_warp * kSlotsPerWarp), piece, next);
      piece = next;
    }
    sync_block();
  }
}

}  // namespace segsort

SEGSORT_KERNEL(sort_pieces)
