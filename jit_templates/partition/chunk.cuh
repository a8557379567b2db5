// A chunk is the part of a range that one block counts, and later scatters, a tile at a time.
#pragma once

#include "block/tile.cuh"
#include "plan/work_lists.cuh"

namespace segsort {

constexpr int kTileSlots = kBlock.threads * kItemsPerThread;
constexpr int kWayWords = kItemsPerThread / 4;  // a thread's ways, a byte each
static_assert(kBlock.threads >= kMostWays && kItemsPerThread % 4 == 0);

SEGSORT_DEVICE Route route_of(const Params& params, int level) {
  const bool is_odd = level % 2 == 1;
  return {params, !kFilters && level == 0 ? kInput : is_odd ? kSpare : kSecondSpare, is_odd ? kSecondSpare : kSpare};
}

// Way w of a range holds the images above splitter w - 1, up to splitter w.
SEGSORT_DEVICE Image* splitters_of(const Tables& tables, const Range<Image>& range) {
  return simt::global(static_cast<Image*>(tables.splitters)) + range.first_splitter;
}

// An item carries its way as a code: the way's bits reversed, which is how the search finds them.
SEGSORT_DEVICE u32 code_of_way(int way, int way_bits) { return simt::reverse_bits(way) >> (32 - way_bits); }

// The ways' counts in the chunks of a range form a Fenwick tree, with a row for each chunk. So a chunk finds the
// counts of all chunks before it in a few reads, and no pass has to add them up.
class CountTree {
 public:
  SEGSORT_DEVICE CountTree(const Tables& tables, const Range<Image>& range, int way)
      : column_(simt::global(tables.counts) + range.first_count + way),
        way_bits_(range.way_bits),
        chunks_(range.chunks) {}

  SEGSORT_DEVICE void add(int chunk, u64 count) const {
    for (int node = chunk + 1; node <= chunks_; node += node & -node) simt::atomic_add(row(node), count);
  }

  SEGSORT_DEVICE u64 before(int chunk) const {
    u64 sum = 0;
    for (int node = chunk; node > 0;) {
      u64 counts[4];  // several reads in flight
#pragma unroll
      for (u64& count : counts) {
        count = node > 0 ? *row(node) : 0;
        node &= node - 1;
      }
      sum += counts[0] + counts[1] + counts[2] + counts[3];
    }
    return sum;
  }

  SEGSORT_DEVICE u64 total() const { return before(chunks_); }

 private:
  SEGSORT_DEVICE u64* row(int node) const { return column_ + ((node - 1) << way_bits_); }

  u64* column_;
  int way_bits_;
  int chunks_;
};

// Divides a range into chunks, and takes its share of each table.
SEGSORT_DEVICE void allot(Range<Image>& range, Level& level) {
  constexpr i64 kChunksPerRange = 1024;  // one block zeroes their counts
  const i64 length = range.part.length;
  const i64 share = greater(ceil_div(i64(level.items), kChunksPerLevel), length / kChunksPerRange);
  const i64 shortest = greater(kShortestChunk, kChunkItemsPerWay << range.way_bits);
  range.chunk_length = round_up<i64>(greater(share, shortest), kTileSlots);
  range.chunks = u16(ceil_div(length, range.chunk_length));
  range.first_chunk = u32(simt::atomic_add(&level.chunks, u64{range.chunks}));
  range.first_splitter = simt::atomic_add(&level.splitters, u64{1} << range.way_bits);
  range.first_count = simt::atomic_add(&level.counts, u64{range.chunks} << range.way_bits);
  range.first_way_row = simt::atomic_add(&level.way_rows, u64(ceil_div<i64>(length, kWayRowItems)));
}

// Lists the chunks of the level's range `index`, with zero counts.
SEGSORT_DEVICE void open_chunks(const Tables& tables, const Team& team, const Range<Image>& range, u32 index) {
  for (int i = team.thread(); i < range.chunks; i += kBlock.threads)
    tables.range_of_chunk[range.first_chunk + i] = index;
  u64* counts = simt::global(tables.counts) + range.first_count;
  for (int i = team.thread(), end = range.chunks << range.way_bits; i < end; i += kBlock.threads) counts[i] = 0;
}

struct Chunk {
  u32 range_index;
  const Range<Image>& range;
  int index;

  SEGSORT_DEVICE Chunk(const Tables& tables, int level, u64 number)
      : range_index(simt::global(tables.range_of_chunk)[number]),
        range(ranges_of(tables, level)[range_index]),
        index(int(number - range.first_chunk)) {}

  // Within the range.
  SEGSORT_DEVICE i64 begin() const { return index * range.chunk_length; }
  SEGSORT_DEVICE i64 end() const { return lesser(range.part.length, begin() + range.chunk_length); }

  // Counting leaves each item's way here for scattering, a byte each, tile after tile.
  SEGSORT_DEVICE u32* way_words(const Tables& tables) const {
    return simt::global(tables.ways) + range.first_way_row * kWarpSize + begin() / 4;
  }
};

// Both steps give an item to the same thread, so a word holds four ways of one thread.
SEGSORT_DEVICE int way_word_index(const Team& team, int i) {
  return (team.warp * kWayWords + i) * kWarpSize + team.lane;
}

// Whether word i of a thread's ways is stored, in a tile of this many items.
SEGSORT_DEVICE bool has_way_word(const Team& team, int i, int items) {
  return team.warp * kSlotsPerWarp + i * kWayRowItems < items;
}

}  // namespace segsort
