// The second step: find the way of each item of a chunk, and count the items of each way.
#pragma once

#include "partition/chunk.cuh"

namespace segsort {

struct CountStorage {
  Image tree[kMostWays];  // the splitters breadth first, from node 1: a level's nodes lie in different banks
  u32 counts[kMostWays];
};

SEGSORT_DEVICE void count_tile(const Team& team, CountStorage& storage, const Key* keys, int items, int way_bits, u32* way_words) {
  const int first = team.warp() * kSlotsPerWarp + team.lane();
  const int ways = 1 << way_bits;
  Image images[kItemsPerThread];
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i) images[i] = first + i * kWarpSize < items ? keys[first + i * kWarpSize] : 0;

  constexpr int kBatch = 8;  // searches in flight
#pragma unroll
  for (int batch = 0; batch < kItemsPerThread; batch += kBatch) {
    int nodes[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      images[batch + i] = image_of(images[batch + i]);
      nodes[i] = storage.tree[1] < images[batch + i] ? 3 : 2;
    }
#pragma unroll 1
    for (int depth = 1; depth < way_bits; ++depth) {
#pragma unroll
      for (int i = 0; i < kBatch; ++i) nodes[i] = 2 * nodes[i] + (storage.tree[nodes[i]] < images[batch + i] ? 1 : 0);
    }
    u32 word = 0;
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      // Empty slots follow all items in the last way, so they displace none.
      const bool held = first + (batch + i) * kWarpSize < items;
      const int way = held ? nodes[i] - ways : ways - 1;
      if (held) simt::atomic_add(&storage.counts[way], 1U);
      word = (i % 4 == 0 ? 0 : word) + (u32(way) << 8 * (i % 4));
      if (i % 4 == 3 && has_way_word(team, (batch + i) / 4, items)) way_words[way_word_index(team, (batch + i) / 4)] = word;
    }
  }
}

SEGSORT_DEVICE void count_chunk(const Params& params, const Team& team, CountStorage& storage, int level, u64 number) {
  const Chunk chunk(params.tables, level, number);
  const int way_bits = chunk.range.way_bits;
  const int way = team.thread;
  const bool has_way = way < 1 << way_bits;
  const Key* keys = route_of(params.arrays, level).source_keys() + chunk.range.begin + chunk.begin();
  u32* way_words = chunk.way_words(params.tables);
  i64 remaining = chunk.end() - chunk.begin();

  prefetch_elements(keys, int(lesser<i64>(remaining, kTileSlots)), team.thread, kBlock.threads);
  if (has_way) {
    // The last splitter bounds the range, and lands in the unused node 0.
    const int leaf = (1 << way_bits) + way + 1;
    storage.tree[leaf >> (lowest_bit(leaf) + 1)] = splitters_of(params.tables, chunk.range)[way];
    storage.counts[way] = 0;
  }
  team.sync();
  for (; remaining > 0; remaining -= kTileSlots, keys += kTileSlots, way_words += kTileSlots / 4) {
    prefetch_elements(keys + kTileSlots, int(lesser<i64>(remaining - kTileSlots, kTileSlots)), team.thread, kBlock.threads);
    count_tile(team, storage, keys, int(lesser<i64>(remaining, kTileSlots)), way_bits, way_words);
  }
  team.sync();
  if (has_way) CountTree(params.tables, chunk.range, way).add(chunk.index, storage.counts[way]);
}

}  // namespace segsort
