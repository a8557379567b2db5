// The second step: mark each item of a chunk, with a bit for each Mark, and count the marks.
#pragma once

#include "filter/guess.cuh"

namespace segsort {

// Of 32 consecutive items, by Mark.
using Marks = Row<u32, kMarks, 1>;

SEGSORT_DEVICE Marks* marks_of(const Tables& tables, const Chunk& chunk) {
  return simt::global(reinterpret_cast<Marks*>(tables.ways)) + chunk.range.first_way_row * (kWayRowItems / kWarpSize) +
         chunk.begin() / kWarpSize;
}

// Lane i gets the marks of the warp's item i. Those of nulls and empty slots mean nothing.
SEGSORT_DEVICE void compare_keys(const Team& team, const KeyColumn& keys, const Span& span, Threshold threshold,
                                 Marks& marks) {
  // Only an operator must be kept from the others.
  u32 key_items = ~0U;
  if constexpr (Less::kExists || Project::kExists) {
    for_each_slot(team, [&](Slot slot) {
      const bool is_null = kNullable && (simt::shuffle(marks[kNull], slot.item) >> team.lane & 1) != 0;
      if (is_null || !slot.held_in(span)) key_items ^= 1U << slot.item;
    });
  }
  const auto has_key = [&](Slot slot) { return (key_items >> slot.item & 1) != 0; };
  const auto vote = [&](Slot slot, bool is_below, bool is_equal) {
    const u32 below = simt::ballot(is_below);
    const u32 equal = simt::ballot(is_equal);
    marks[kBelow] = team.lane == slot.item ? below : marks[kBelow];
    marks[kEqual] = team.lane == slot.item ? equal : marks[kEqual];
  };

  if constexpr (Less::kExists) {
    for_each_slot(team, [&](Slot slot) {
      const i64 index = has_key(slot) ? span.begin + slot : i64(threshold);
      const bool is_below = comes_before(keys, index, i64(threshold));
      const bool is_above = comes_before(keys, i64(threshold), index);
      vote(slot, is_below, !is_below && !is_above);
    });
  } else {
    const Items<KeyCell> cells = load_key_cells(team, span, keys, key_items);
    for_each_slot(team, [&](Slot slot) {
      const Image image = image_of(ordinal_of(keys.params, cells[slot.item], has_key(slot)));
      vote(slot, image < Image(threshold), image == Image(threshold));
    });
  }
}

SEGSORT_DEVICE void mark_chunk(const Params& params, const Team& team, u64 number) {
  const Chunk chunk(params.tables, 0, number);
  const Selection<Threshold> selection = selections_of(params.tables)[chunk.range_index];
  if (!selection.in_round) return;
  const KeyColumn keys = Route{params, kInput, kSpare}.keys();
  const bool compares = kTopK && !(Less::kExists && selection.threshold == kNoThreshold);

  const int word = team.warp * kItemsPerThread + team.lane;
  Marks* stored = marks_of(params.tables, chunk) + word;
  Marks counts{};
  const i64 end = chunk.range.part.begin + chunk.end();
  for (i64 begin = chunk.range.part.begin + chunk.begin(); begin < end; begin += kTileSlots) {
    const Span span{begin, int(lesser<i64>(end - begin, kTileSlots))};
    const int items = team.lane < kItemsPerThread ? clamp(span.length - word * kWarpSize, 0, kWarpSize) : 0;
    Marks marks{~0U, 0, null_bits<kWarpSize>(params, begin + word * kWarpSize, items)};
    if (compares) compare_keys(team, keys, span, selection.threshold, marks);
    const u32 valid = low_bits(items) & ~marks[kNull];
    marks[kBelow] &= valid;
    marks[kEqual] &= valid;
    if (items > 0) *stored = marks;
    stored += kTileSlots / kWarpSize;
#pragma unroll
    for (int mark = 0; mark < kMarks; ++mark) counts[mark] += simt::popcount(marks[mark]);
  }

  // A chunk has fewer than 2^32 items.
  const u32 below = simt::warp_sum(counts[kBelow]);
  const u32 equal = simt::warp_sum(counts[kEqual]);
  const u32 nulls = kNullable ? simt::warp_sum(counts[kNull]) : 0;
  const u32 count = team.lane == kBelow ? below : team.lane == kEqual ? equal : team.lane == kNull ? nulls : 0;
  if (count > 0) CountTree(params.tables, chunk.range, team.lane).add(chunk.index, count);
}

}  // namespace segsort
