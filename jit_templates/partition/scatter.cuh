// The third step: move a chunk's items to their ways, keeping their order.
#pragma once

#include "partition/chunk.cuh"
#include "partition/list_ways.cuh"
#include "thread/row.cuh"

namespace segsort {

constexpr int kScatterWarps = kBlock.threads / kWarpSize;

struct ScatterStorage {
  TileStorage<kTileSlots> tile;
  alignas(16)
      u16 starts[kScatterWarps][kMostWays];  // first each warp's counts, then the slots where its items of a way start
  i64 slot_zero[kMostWays];                  // where slot 0 would go, if the way reached that far
};

// A word is an item's way above the slot that it came from.
struct ScatterLayout : Span {
  static constexpr int kOriginBits = 16;
  static constexpr u32 kOriginMask = (1U << kOriginBits) - 1;

  const u32* words;
  const i64* slot_zero;

  template <class T>
  SEGSORT_DEVICE T* target(T* array, int first, int step) const {
    return simt::global(array + first) + slot_zero[words[first + step] >> kOriginBits] + step;
  }
};

using WayWords = Row<u32, kWayWords, 1>;
using Ranks = Items<u32>;

SEGSORT_DEVICE u32 way_of(const WayWords& ways, int i) { return ways[i / 4] >> 8 * (i % 4) & 0xff; }

// Ranks each item, from 1, among the warp's items of its way, and counts those. Votes take the same time on any ways.
SEGSORT_DEVICE Ranks rank_in_warp(const WayWords& ways, int way_bits, u16* counts, int lane) {
  Row<u16, kMostWays / kWarpSize>{}.store(counts + lane * (kMostWays / kWarpSize));
  Ranks peers;
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i) peers[i] = ~0U;
  // A way's bits past way_bits are 0, so they may be matched too.
  WayWords bits = ways;
#pragma unroll 1
  for (int bit = 0; bit < way_bits; bit += 2) {
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
      peers[i] &= simt::match_bit(bits[i / 4], 1U << 8 * (i % 4)) & simt::match_bit(bits[i / 4], 2U << 8 * (i % 4));
    }
#pragma unroll
    for (int i = 0; i < kWayWords; ++i) bits[i] >>= 2;
  }

  Ranks ranks;
  const u32 later_lanes = ~1U << lane;
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i) {
    u16& count = counts[way_of(ways, i)];
    simt::sync_warp();
    ranks[i] = count + simt::popcount(peers[i] & ~later_lanes);
    simt::sync_warp();
    if ((peers[i] & later_lanes) == 0) count = u16(ranks[i]);
  }
  return ranks;
}

// Thread w advances the cursor of way w past this tile's items.
SEGSORT_DEVICE void place_ways(const Team& team, ScatterStorage& storage, int way_bits, i64& cursor) {
  const bool has_way = team.thread() < 1 << way_bits;
  const u32 way = code_of_way(team.thread(), way_bits);
  u32 total = 0;
  if (has_way) {
#pragma unroll
    for (const auto& counts : storage.starts) total += counts[way];
  }
  u32 start = team.exclusive_sum(total);
  if (!has_way) return;
  storage.slot_zero[way] = cursor - start;
  cursor += total;
#pragma unroll
  for (auto& counts : storage.starts) {
    const u32 count = counts[way];
    counts[way] = u16(start);
    start += count;
  }
}

SEGSORT_DEVICE void scatter_tile(const Tile& tile, ScatterStorage& storage, const ScatterLayout& layout,
                                 const Route& route, int way_bits, const u32* way_words, i64& cursor) {
  const Team& team = tile.team;
  WayWords ways;
#pragma unroll
  for (int i = 0; i < kWayWords; ++i) {
    ways[i] = has_way_word(team, i, layout.length) ? way_words[way_word_index(team, i)]
                                                   : ((1U << way_bits) - 1) * 0x01010101U;
  }
  const Trip<ScatterLayout> trip{tile, layout, route};
  trip.fetch_keys();
  trip.fetch_values_early();

  u16* starts = storage.starts[team.warp];
  Ranks ranks = rank_in_warp(ways, way_bits, starts, team.lane);
  team.sync();
  place_ways(team, storage, way_bits, cursor);
  team.sync();
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i) ranks[i] += starts[way_of(ways, i)];
  for_each_slot(team, [&](Slot slot) {
    tile.words[ranks[slot.item] - 1] = (way_of(ways, slot.item) << ScatterLayout::kOriginBits) + slot;
  });
  simt::wait_for_copies();
  team.sync();
  trip.write_keys(ScatterLayout::kOriginMask);
  trip.write_values(ScatterLayout::kOriginMask);
  team.sync();
}

SEGSORT_DEVICE void scatter_chunk(const Params& params, Mailbox* mailboxes, ScatterStorage& storage, int level,
                                  const Chunk& chunk) {
  const Team team = Team::of_block(mailboxes);
  const Range<Image>& range = chunk.range;
  const Route route = route_of(params, level);
  const int way_bits = range.way_bits;

  const i64 range_begin = range.part.begin;
  const int length = int(chunk.end() - chunk.begin());
  const u32* way_words = chunk.way_words(params.tables);
  prefetch_elements<kWayWords>(way_words, lesser(length, kTileSlots) / 4, team);

  const CountTree counts(params.tables, range, team.thread());
  const bool has_way = team.thread() < 1 << way_bits;
  const u64 way_length = has_way ? counts.total() : 0;
  const u64 in_earlier_chunks = has_way ? counts.before(chunk.index) : 0;
  const i64 way_begin = range.part.begin + i64(team.exclusive_sum(way_length));
  if (simt::uniform(chunk.index) == 0) list_ways(params, team, range, level, route.to, way_begin, i64(way_length));

  i64 cursor = way_begin + i64(in_earlier_chunks);
  i64 begin = chunk.begin();
  for (int remaining = simt::uniform(length); remaining > 0; remaining -= kTileSlots) {
    const Tile tile(Team::of_block(mailboxes), storage.tile, 0);
    const Span span{range_begin + begin, lesser(remaining, kTileSlots),
                    kIndex == Index::kInArray ? range_begin + begin : begin};
    const ScatterLayout layout{span, tile.words, storage.slot_zero};
    prefetch_elements<kWayWords>(way_words + kTileSlots / 4, lesser(remaining - kTileSlots, kTileSlots) / 4, tile.team);
    scatter_tile(tile, storage, layout, route, way_bits, way_words, cursor);
    begin += kTileSlots;
    way_words += kTileSlots / 4;
  }
}

}  // namespace segsort
