// The ranges that each round of the sort of long segments works on, their chunks, and the counts of their buckets.
#pragma once

#include "description.h"
#include "grid/state.h"
#include "io/arguments.h"

namespace segsort::long_sort {

// The sorted places of a whole segment's keys, for a window that skips some.
struct SegmentKeys {
  i64 begin;
  i64 count;
};

// What becomes of a range in its round.
enum class Way : u32 {
  kFine,     // its tiles go to the ring, and pieces from there to the output
  kCoarse,   // its tiles go to the spare, and its buckets are the next round's ranges
  kBracket,  // the same, with one bucket for the wanted ranks
  kJoined,   // a bucket that is too long for the ring is copied to the second spare, and is a range of the next round
  kInOrder,  // a bucket of equal keys is copied to the output
};

// What a range's scale has learned from its sample.
struct Verdict {
  // Every so many buckets, from the first of these to the last, one has only equal keys.
  u16 equal_every;
  u16 first_equal;
  u16 last_equal;
  u16 has_many_frequent;  // keys, which make its pieces slow

  constexpr bool has_equal_keys(u32 bucket) const {
    return equal_every > 0 && first_equal <= bucket && bucket <= last_equal && bucket % equal_every == 0;
  }
};

// A long segment, or a bucket of the round before.
struct alignas(16) Range {
  Part part;  // for one in strips, that of the coarse range until the cut
  SegmentKeys segment;
  Place place;
  u32 stalls;  // how many rounds have failed to halve it

  // A bucket of a coarse range has a strip in each of its tiles.
  i64 tiles_begin;   // in the spare
  u64 strip_starts;  // where their row begins in the table; the next row has their ends
  u32 tiles;         // 0 if the range lies in one piece

  Way way;  // until the cut has chosen: kFine, or kInOrder for equal keys

  // From the cut.
  u32 buckets;  // before it, those of the coarse range
  u32 step;     // the items of a chunk
  u32 first_chunk;
  u32 chunks;
  Verdict verdict;
  u64 first_start;  // in Tables::totals or Tables::coarse_starts

  u64 tiles_written;
  u64 items_read;
};

// The scout copies all but the two counters, 16 bytes at a time.
static_assert(sizeof(Range) == 128);

// The rows of a coarse range's table are read so many tiles at a time.
inline constexpr int kTilesAtOnce = 8;
constexpr u32 row_of_tiles(u32 tiles) { return round_up<u32>(tiles, kTilesAtOnce); }

// The rows of a fine range's tables end with the tile's length, and are copied 16 bytes at a time.
inline constexpr int kRowPadding = 8;

// As much of a range as one task takes. In a fine range it stands for a tile, and for a piece.
struct alignas(8) Chunk {
  i64 offset;  // in the range
  u32 range;
  u32 first_tile;  // of those with its strips
  u32 skipped;     // items of the first strip
  u32 unused;
};

// How much of each table a round has taken.
struct Round {
  u64 ranges;
  u64 fine_chunks;
  u64 other_chunks;
  u64 most_chunks;  // of a fine range
  u64 totals;
  u64 coarse_starts;
  u64 tickets;
};

// The round at work and the next take turns, by parity.
struct Counters {
  PhaseState phases;
  u64 segments;  // the first round's ranges, which a block that starts late must still find
  Round rounds[2];
};

// A range's scale has at most so many bytes.
constexpr int scale_bytes(const Traits& traits) {
  if (traits.has_comparator()) return 256 * greater(traits.key.size, traits.key.cell_size());
  return traits.scalar_size == 1 ? 1 : 32 + 384 * traits.radix_key_size();
}

struct Tables {
  Counters* counters;
  Range* ranges[2];
  void* scales;
  Chunk* fine_chunks;
  Chunk* other_chunks;
  u16* ring_starts;       // for each tile of the ring, the slots where its buckets start
  u32* totals;            // their sums over a fine range: where its buckets start
  u16* coarse_starts[2];  // as for the ring, but a row for each bucket
  u32 ring_tiles;
};

}  // namespace segsort::long_sort
