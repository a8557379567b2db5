// Deals the pieces to blocks and their teams. For each class a block splits into as many teams as it has room for;
// where that is one, the other warps form a team for the class that fits them. The pieces are dealt to the blocks in
// turn, each class going on where the one before stopped.
#pragma once

#include "passes/pieces/intake.cuh"

namespace segsort::pieces {

// A block's share of one class.
struct Share {
  u64 pieces;       // in the class
  u64 paired;       // its first pieces, which are sorted beside those of a larger class
  u64 first_entry;  // of this block
};

// Rows of one length that fit on chip need no list.
template <class Job>
SEGSORT_DEVICE bool rows_are_pieces(const Job& job) {
  return Job::Segments::kHaveOneLength && job.args().segments.longest <= Lists<Job>::kLongest;
}

template <class Job>
SEGSORT_DEVICE u64 pieces_in_class(const Job& job, int warps) {
  const Tables& tables = job.params.pieces;
  const SegmentArguments& rows = job.args().segments;
  if (!rows_are_pieces(job)) return lesser(tables.counters->listed[warps - 1], Lists(job).of_class(warps).capacity);
  return warps == Lists<Job>::warps_for(int(rows.longest)) ? rows.count : 0;
}

// For one warp, with a lane for each class. Element w of `shares` is for the class of w + 1 warps.
template <class Job>
SEGSORT_DEVICE void deal_classes(const Job& job, Share* shares) {
  constexpr int kWarps = Lists<Job>::kWarps;
  const int lane = lane_index();
  const int warps = greater(kWarps - lane, 1);
  const u64 pieces = warps < Job::kPolicy.pieces.fewest_warps ? 0 : pieces_in_class(job, warps);
  const u32 teams = kWarps / warps;
  const u32 blocks = simt::block_count();
  const u64 of_partner = shuffle(pieces, warps);
  const u64 paired = 2 * warps < kWarps ? lesser(pieces, of_partner) : 0;
  const u32 turns = ceil_div(u32(pieces - paired), teams);
  const u32 first_block = (warp_inclusive_sum(turns, lane) - turns) % blocks;
  if (lane < kWarps)
    shares[warps - 1] = {pieces, paired, paired + (simt::block_index() + blocks - first_block) % blocks * teams};
}

// A warp's place in the pieces. It is in shared memory, since a sort needs all the registers.
template <class Job>
struct Walk {
  Piece<Job> current;
  Piece<Job> next;  // there after await_next()
  u64 entry;        // of the piece after that
  u64 end;
  u32 stride;
  int warps;  // of its team, and so the class
  int first_warp;
  int turn;  // the class that the block is at

  // For one lane of warp `warp`, when the block turns to the class of `class_warps`.
  SEGSORT_DEVICE void start(const Share* shares, int class_warps, int warp) {
    constexpr int kWarps = Lists<Job>::kWarps;
    const int teams = kWarps / class_warps;
    const int team = warp / class_warps;
    const int spare_warps = kWarps - class_warps;
    const bool is_partner = teams == 1 && team == 1;
    turn = class_warps;
    entry = shares[class_warps - 1].first_entry + (is_partner ? 0 : team);
    end = is_partner ? shares[spare_warps - 1].paired : team < teams ? shares[class_warps - 1].pieces : 0;
    stride = simt::block_count() * teams;
    warps = is_partner ? spare_warps : class_warps;
    first_warp = team * class_warps;
    if (is_partner && entry < end) simt::trace(Path::kPiecesPairedClasses);
  }

  // For one lane. After the last piece comes an empty one.
  SEGSORT_DEVICE void fetch_next(const Job& job) {
    const u64 index = entry;
    entry = index + stride;
    if (index >= end) {
      next = {};
    } else if (rows_are_pieces(job)) {
      const i64 length = job.args().segments.longest;
      next = Piece<Job>::whole({i64(index), i64(index) * length, length, job.window().kept(i64(index), length)});
    } else {
      using Entry = Unsigned<sizeof(next)>;
      const Entry* listed = simt::global(reinterpret_cast<const Entry*>(Lists(job).of_class(warps).entries));
      simt::copy_async_if(true, reinterpret_cast<Entry*>(&next), listed + index);
    }
  }

  // For the whole warp.
  SEGSORT_DEVICE Piece<Job> await_next() const {
    simt::wait_for_copies();
    simt::sync_warp();
    return next.uniform();
  }
};

}  // namespace segsort::pieces
