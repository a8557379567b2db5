// Deals the pieces to blocks and their teams. For each class a block splits into as many teams as it has room for;
// where that is one, the other warps form a team for the class that fits them. The pieces are dealt to the blocks in
// turn, each class going on where the one before stopped.
#pragma once

#include "block/bucket_record.cuh"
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

}  // namespace segsort
