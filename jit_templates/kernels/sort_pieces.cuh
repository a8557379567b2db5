// Sorts the pieces of every class, the largest first. For each class a block splits into as many teams as it has room
// for; where that is one, the other warps form a team for the class that fits them. The pieces are dealt to the blocks
// in turn, each class going on where the one before stopped.
#pragma once

#include "block/comparison_sort.cuh"
#include "block/piece_sort.cuh"
#include "plan/work_lists.cuh"

namespace segsort {

struct PieceClass {
  u64 pieces;
  u64 paired;       // the first pieces, which are sorted beside those of a larger class
  u64 first_entry;  // of this block
};

// A warp's place in the pieces. It is in shared memory, since a sort needs all the registers.
struct Walk {
  Piece current;
  Piece next;  // there after simt::wait_for_copies(), and a barrier
  u64 entry;   // of the one after that
  u64 end;
  u32 stride;
  int warps;  // of its team, and so the class
  int first_warp;
  int turn;  // the class that the block is at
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
SEGSORT_DEVICE void fetch_next(const Params& params, Walk& walk) {
  const int warps = walk.warps;
  const u64 entry = walk.entry;
  const i64 length = params.segments.longest;
  walk.entry = entry + walk.stride;
  if (entry >= walk.end) {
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
  return walk.next.uniform();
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
  const u64 of_partner = broadcast(pieces, warps);
  const u64 paired = 2 * warps < kPieceWarps ? lesser(pieces, of_partner) : 0;
  const u32 turns = ceil_div(u32(pieces - paired), teams);
  const u32 first_block = (warp_inclusive_sum(turns, lane) - turns) % blocks;
  if (lane < kPieceWarps)
    classes[warps - 1] = {pieces, paired, paired + (simt::block_index() + blocks - first_block) % blocks * teams};
}

// For one lane of each warp.
SEGSORT_DEVICE void start_walk(const PieceClass* classes, int warps, int warp, Walk& walk) {
  const int teams = kPieceWarps / warps;
  const int team = warp / warps;
  const int spare_warps = kPieceWarps - warps;
  const bool is_partner = teams == 1 && team == 1;
  walk.entry = classes[warps - 1].first_entry + (is_partner ? 0 : team);
  walk.end = is_partner ? classes[spare_warps - 1].paired : team < teams ? classes[warps - 1].pieces : 0;
  walk.stride = simt::block_count() * teams;
  walk.warps = is_partner ? spare_warps : warps;
  walk.first_warp = team * warps;
}

SEGSORT_DEVICE Walk& walk_of_warp(PieceStorage& storage) { return storage.walks[simt::warp_index()]; }

SEGSORT_DEVICE Tile tile_of(PieceStorage& storage, const Walk& walk) {
  const int warps = simt::uniform(walk.warps);
  const int first_warp = simt::uniform(walk.first_warp);
  const Team team{lane_index(), simt::warp_index() - first_warp, warps, 1 + first_warp / 2,
                  storage.mailboxes + first_warp};
  return {team, storage.tiles, first_warp * kSlotsPerWarp};
}

SEGSORT_DEVICE Span span_of(const Params& params, Piece piece) {
  return {piece.begin(), piece.length(), kIndex == Index::kInSegment && piece.is_whole() ? 0 : piece.begin(),
          piece.destination(params)};
}

SEGSORT_DEVICE void sort_piece(const Params& params, PieceStorage& storage, Piece piece) {
  Tile tile = tile_of(storage, walk_of_warp(storage));
  Span span = span_of(params, piece);
  Route route = piece.route(params);
  if (piece.is_in_order())
    return gather(tile.team, route, {span.begin, 0, span.to.target, span.length}, [](int i) { return i; });

  const Trip<Span> trip{tile, span, route, kTopK && !Less::kExists && 4 * span.to.kept <= span.length};
  const auto before_writing = [&] {
    // Worked out again, so that they take no registers during the sort.
    const Walk& walk = walk_of_warp(storage);
    const Piece next = await_next(walk);
    tile = tile_of(storage, walk);
    const Piece current = walk.current.uniform();
    span = span_of(params, current);
    route.from = current.route(params).from;

    // Any earlier, and the lines would be evicted before they are used.
    trip.prefetch_late_values(span.begin, span.length);
    prefetch_items(next.route(params).keys(), next.begin(), next.length(), tile.team);
    prefetch_masks(params, next.begin(), next.is_whole() ? next.length() : 0, tile.team.thread());
  };
  if constexpr (Less::kExists) {
    const ComparisonSort sort(trip);
    sort.sort();
    before_writing();
    sort.write();
  } else {
    PieceSort(trip).run([&]() -> BucketRecord& { return walk_of_warp(storage).record; }, before_writing);
  }
  tile.team.sync();
}

// The warp's share of the class that its walk names.
SEGSORT_DEVICE void sort_class(const Params& params, PieceStorage& storage) {
  for (Piece piece = await_next(walk_of_warp(storage)); piece.length() > 0; piece = await_next(walk_of_warp(storage))) {
    Walk& walk = walk_of_warp(storage);
    simt::sync_warp();
    if (lane_index() == 0) {
      walk.current = piece;
      fetch_next(params, walk);
    }
    sort_piece(params, storage, piece);
  }
}

SEGSORT_DEVICE void sort_pieces(const Params& params) {
  auto& storage = shared_storage<PieceStorage>();
  walk_of_warp(storage).record.set(0);
  if (simt::warp_index() == 0) deal_classes(params, storage.classes);
  sync_block();

  for (int warps = kPieceWarps; warps > 0; --warps) {
    const PieceClass& work = storage.classes[warps - 1];
    if (simt::uniform(work.first_entry >= work.pieces ? 1 : 0) != 0) continue;
    const int warp = simt::warp_index();
    if (lane_index() == 0) {
      storage.walks[warp].turn = warps;
      start_walk(storage.classes, warps, warp, storage.walks[warp]);
      fetch_next(params, storage.walks[warp]);
    }
    sort_class(params, storage);
    warps = simt::uniform(walk_of_warp(storage).turn);
    walk_of_warp(storage).record.agree();
  }
}

}  // namespace segsort

SEGSORT_KERNEL(sort_pieces)
