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

SEGSORT_DEVICE void count_tile(const Team& team, CountStorage& storage, const KeyColumn& keys, const Span& span,
                               int way_bits, u32* way_words) {
  const Items<KeyCell> cells = load_key_cells(team, span, keys);
  Items<Image> images;
  Items<u32> offsets{};  // the codes so far, in bytes of the tree
  for_each_slot(team, [&](Slot slot) {
    images[slot.item] = image_of(ordinal_of(keys.params, cells[slot.item], slot.held_in(span)));
  });

#pragma unroll
  for (int depth = 0; depth < kMostWayBits; ++depth) {
    if (depth > 1 && depth == way_bits) break;
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
      const char* node = reinterpret_cast<const char*>(storage.tree + (1 << depth)) + offsets[i];
      if (*reinterpret_cast<const Image*>(node) < images[i]) offsets[i] += sizeof(Image) << depth;
    }
  }

  // Empty slots follow all items in the last way, so they displace none.
  if (span.length < kTileSlots) {
    for_each_slot(team, [&](Slot slot) {
      if (!slot.held_in(span)) offsets[slot.item] = (sizeof(Image) << way_bits) - sizeof(Image);
    });
  }
#pragma unroll
  for (int word = 0; word < kWayWords; ++word) {
    u32 codes = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const u32 code = offsets[4 * word + i] / sizeof(Image);
      simt::atomic_add(&storage.counts[code], 1U);
      codes += code << 8 * i;
    }
    simt::store_if(has_way_word(team, word, span.length), way_words + way_word_index(team, word), codes);
  }
}

SEGSORT_DEVICE void count_chunk(const Params& params, const Team& team, CountStorage& storage, int level, u64 number) {
  const Chunk chunk(params.tables, level, number);
  const int way_bits = chunk.range.way_bits;
  const int way = team.thread();
  const bool has_way = way < 1 << way_bits;
  const KeyColumn keys = route_of(params, level).keys();
  u32* way_words = chunk.way_words(params.tables);
  i64 begin = chunk.range.part.begin + chunk.begin();
  i64 remaining = chunk.end() - chunk.begin();

  prefetch_items(keys, begin, int(lesser<i64>(remaining, kTileSlots)), team);
  if (has_way) {
    storage.tree[node_of_splitter(way, way_bits)] = splitters_of(params.tables, chunk.range)[way];
    storage.counts[way] = 0;
  }
  team.sync();
  for (; remaining > 0; remaining -= kTileSlots, begin += kTileSlots, way_words += kTileSlots / 4) {
    count_tile(team, storage, keys, {begin, int(lesser<i64>(remaining, kTileSlots))}, way_bits, way_words);
  }
  team.sync();
  const u32 empty_slots = way + 1 == 1 << way_bits ? u32(-remaining) : 0;
  if (has_way)
    CountTree(params.tables, chunk.range, way)
        .add(chunk.index, storage.counts[code_of_way(way, way_bits)] - empty_slots);
}

}  // namespace segsort
