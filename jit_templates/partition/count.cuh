// The second step: find the way of each item of a chunk, and count the items of each way.
#pragma once

#include "partition/chunk.cuh"

namespace segsort {

// The splitters form a search tree. Depth d has nodes [2^d, 2^(d + 1)), in the order of their codes so far, so that a
// step to the right adds a constant. The nodes of a depth lie in different banks.
struct CountStorage {
  Image tree[kMostWays];
  u32 counts[kMostWays];  // by code
};

SEGSORT_DEVICE int node_of_splitter(int way, int way_bits) {
  const int depth = way_bits - 1 - lowest_bit(way + 1);
  return depth < 0 ? 0
                   : (1 << depth) + int(code_of_way(way, way_bits) & ((1U << depth) - 1));  // the last is not searched
}

// The items that a thread counts at once: as many as the registers allow.
constexpr int kItemsAtOnce = sizeof(Image) == 4 && sizeof(KeyCell) == 4 ? kItemsPerThread : 8;

// The slots that a warp counts at once, renumbered as if threads had no others.
struct CountedSpan : Span {
  static constexpr int kItems = kItemsAtOnce;
};

// Counts this thread's items from `first_item` on.
SEGSORT_DEVICE void count_items(const Team& team, CountStorage& storage, const KeyColumn& keys, const Span& tile,
                                int first_item, int way_bits, u32* way_words) {
  const int skipped = (team.warp * (kItemsPerThread - kItemsAtOnce) + first_item) * kWarpSize;
  const CountedSpan span{{tile.begin + skipped, tile.length - skipped}};
  const auto cells = load_key_cells(team, span, keys);
  Items<Image, kItemsAtOnce> images;
  Items<u32, kItemsAtOnce> offsets{};  // the codes so far, in bytes of the tree
  for_each_slot<kItemsAtOnce>(team, [&](Slot slot) {
    images[slot.item] = image_of(ordinal_of(keys.params, cells[slot.item], slot.held_in(span)));
  });

#pragma unroll
  for (int depth = 0; depth < kMostWayBits; ++depth) {
    if (depth > 1 && depth == way_bits) break;
#pragma unroll
    for (int i = 0; i < kItemsAtOnce; ++i) {
      const char* node = reinterpret_cast<const char*>(storage.tree + (1 << depth)) + offsets[i];
      simt::add_if<u32>(*reinterpret_cast<const Image*>(node) < images[i], offsets[i], sizeof(Image) << depth);
    }
  }

  // Empty slots follow all items in the last way, so they displace none.
  if (tile.length < kTileSlots) {
    for_each_slot<kItemsAtOnce>(team, [&](Slot slot) {
      if (!slot.held_in(span)) offsets[slot.item] = (sizeof(Image) << way_bits) - sizeof(Image);
    });
  }
#pragma unroll
  for (int i = 0; i < kItemsAtOnce; i += 4) {
    u32 codes = 0;
#pragma unroll
    for (int byte = 0; byte < 4; ++byte) {
      const u32 code = offsets[i + byte] / sizeof(Image);
      simt::atomic_add(&storage.counts[code], 1U);
      codes += code << 8 * byte;
    }
    const int word = (first_item + i) / 4;
    simt::store_if(has_way_word(team, word, tile.length), way_words + way_word_index(team, word), codes);
  }
}

// With `continues`, this block has just counted the range's chunk before, and has its tree.
SEGSORT_DEVICE void count_chunk(const Params& params, const Team& team, CountStorage& storage, int level,
                                const Chunk& chunk, bool continues) {
  const int way_bits = chunk.range.way_bits;
  const KeyColumn keys = route_of(params, level).keys();
  u32* way_words = chunk.way_words(params.tables);
  i64 begin = chunk.range.part.begin + chunk.begin();
  int remaining = simt::uniform(int(chunk.end() - chunk.begin()));

  prefetch_items(keys, begin, lesser(remaining, kTileSlots), team);
  if (const int way = team.thread(); way < 1 << way_bits) {
    if (!continues) storage.tree[node_of_splitter(way, way_bits)] = splitters_of(params.tables, chunk.range)[way];
    storage.counts[code_of_way(way, way_bits)] = 0;
  }
  team.sync();
  for (; remaining > 0; remaining -= kTileSlots, begin += kTileSlots, way_words += kTileSlots / 4) {
    const Team now = Team::of_block(nullptr);
#pragma unroll 1
    for (int item = 0; item < kItemsPerThread; item += kItemsAtOnce)
      count_items(now, storage, keys, {begin, lesser(remaining, kTileSlots)}, item, way_bits, way_words);
  }
  team.sync();
  if (const int way = simt::thread_index(); way < 1 << way_bits) {
    const u32 empty_slots = way + 1 == 1 << way_bits ? u32(-remaining) : 0;
    CountTree(params.tables, chunk.range, way)
        .add(chunk.index, storage.counts[code_of_way(way, way_bits)] - empty_slots);
  }
}

}  // namespace segsort
