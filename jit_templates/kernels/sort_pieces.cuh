// Sorts the pieces of every class, the largest first. For each class a block splits into as many teams as it has room
// for. The pieces are dealt to the blocks in turn, each class going on where the one before stopped.
#pragma once

#include "block/comparison_sort.cuh"
#include "block/piece_sort.cuh"
#include "plan/work_lists.cuh"

namespace segsort {

struct PieceClass {
  u64 pieces;
  u32 first_entry;  // of this block
  u32 stride;
};

// A warp's place in its team's pieces. It is in shared memory, since a sort needs all the registers.
struct Walk {
  Piece next;  // there after simt::wait_for_copies(), and a barrier
  u64 entry;   // of the one after that
  BucketRecord record;
};

struct PieceStorage {
  TileStorage<kLongestPiece> tiles;
  Mailbox mailboxes[kPieceWarps];
  Walk walks[kPieceWarps];
  PieceClass classes[kPieceWarps];  // class w is for w + 1 warps
};

// Segments of one length that fit on chip need no list.
SEGSORT_DEVICE bool segments_are_pieces(const Params& params) {
  return !kHasOffsets && params.segments.longest <= kLongestPiece;
}

// For one lane. After the last piece comes an empty one.
SEGSORT_DEVICE void fetch_next(const Params& params, int warps, const PieceClass& work, Walk& walk) {
  const u64 entry = walk.entry;
  const i64 length = params.segments.longest;
  walk.entry = entry + work.stride;
  if (entry >= work.pieces) {
    walk.next = {};
  } else if (segments_are_pieces(params)) {
    walk.next = Piece::whole(segment_of(params, i64(entry), i64(entry) * length, length));
  } else {
    using Words = Unsigned<sizeof(Piece)>;
    const Words* listed = simt::global(reinterpret_cast<const Words*>(params.tables.lists[warps - 1].words));
    simt::copy_async_if(true, reinterpret_cast<Words*>(&walk.next), listed + entry);
  }
}

SEGSORT_DEVICE Piece await_next(const Walk& walk) {
  simt::wait_for_copies();
  simt::sync_warp();
  return walk.next;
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
  if (lane < kPieceWarps)
    classes[warps - 1] = {pieces, (simt::block_index() + blocks - first_block) % blocks * teams, blocks * teams};
}

SEGSORT_DEVICE void sort_piece(const Params& params, const Tile& tile, Piece piece, Walk& walk) {
  const Span span{piece.begin(), piece.length(), kIndex == Index::kInSegment && piece.is_whole() ? 0 : piece.begin(),
                  piece.destination(params)};
  const Route route = piece.route(params);
  if (piece.is_in_order())
    return gather(tile.team, route, {span.begin, 0, span.to.target, span.length}, [](int i) { return i; });

  const Trip<Span> trip{tile, span, route, kTopK && !Less::kExists && 4 * span.to.kept <= span.length};
  // Any earlier, and the lines would be evicted before they are used.
  const auto prefetch = [&] {
    const Piece next = await_next(walk);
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
    PieceSort(trip).run(walk.record, prefetch);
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
    const int team = simt::uniform(warp / warps);
    const int first_warp = team * warps;
    Walk& walk = storage.walks[warp];
    if (lane_index() == 0) {
      walk = {.entry = first_warp + warps <= kPieceWarps ? work.first_entry + team : work.pieces};
      fetch_next(params, warps, work, walk);
    }
    for (Piece piece = await_next(walk); piece.length() > 0; piece = await_next(walk)) {
      simt::sync_warp();
      if (lane_index() == 0) fetch_next(params, warps, work, walk);
      const Team owner{lane_index(), warp - first_warp, warps, 1 + team, storage.mailboxes + first_warp};
      sort_piece(params, Tile(owner, storage.tiles, first_warp * kSlotsPerWarp), piece, walk);
    }
    sync_block();
  }
}

}  // namespace segsort

SEGSORT_KERNEL(sort_pieces)
