// A chunk is the part of a range that one block counts, and later scatters, a tile at a time.
#pragma once

#include "block/tile.cuh"
#include "plan/ranges.cuh"

namespace segsort {

constexpr int kTileSlots = kBlock.threads * kItemsPerThread;
constexpr int kWayWords = kItemsPerThread / 4;  // a thread's ways, a byte each
static_assert(kBlock.threads >= kMostWays && kItemsPerThread % 4 == 0 && kShortestChunk % kTileSlots == 0);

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
      u64 counts[8];  // several reads in flight
#pragma unroll
      for (u64& count : counts) {
        count = simt::load_if(node > 0, row(node), u64{0});
        node &= node - 1;
      }
#pragma unroll
      for (const u64 count : counts) sum += count;
    }
    return sum;
  }

  SEGSORT_DEVICE u64 total() const { return before(chunks_); }

 private:
  SEGSORT_DEVICE u64* row(int node) const { return column_ + (node - 1) * (1 << way_bits_); }

  u64* column_;
  int way_bits_;
  int chunks_;
};

// Lists the chunks of the level's range `index`.
SEGSORT_DEVICE void list_chunks(const Tables& tables, const Team& team, const Range<Image>& range, u32 index) {
  u32* listed = simt::global(tables.range_of_chunk) + range.first_chunk;
  for (int i = team.thread(), end = range.chunks; i < end; i += kBlock.threads) listed[i] = index;
}

SEGSORT_DEVICE void zero_counts(const Tables& tables, const Team& team, u64 first, int count) {
  u64* counts = simt::global(tables.counts) + first;
  for (int i = team.thread(); i < count; i += kBlock.threads) counts[i] = 0;
}

struct Chunk {
  u32 range_index;
  const Range<Image>& range;
  int index;

  SEGSORT_DEVICE Chunk(const Tables& tables, int level, u64 number)
      : range_index(simt::global(tables.range_of_chunk)[number]),
        range(ranges_of(tables, level)[range_index]),
        index(int(number - range.first_chunk)) {}

  SEGSORT_DEVICE bool fills() const { return kMayFill && simt::uniform(range.fills) != 0; }

  // Within the range.
  SEGSORT_DEVICE i64 begin() const { return i64{index} << range.chunk_bits; }
  SEGSORT_DEVICE i64 end() const { return lesser(range.part.length, i64{index + 1} << range.chunk_bits); }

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
