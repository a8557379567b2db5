// The planner: one pass over the segments, a batch for each warp. It selects the longer ones into work lists, and sorts
// the short ones on the spot, since a list entry would cost them as much traffic as their keys.
#pragma once

#include "block/short_sort.cuh"
#include "items/moved.cuh"
#include "plan/merge_lists.cuh"
#include "plan/segments.cuh"

namespace segsort {

struct PlanStorage {
  TileStorage<kSlotsPerWarp> tile;
  Bin bins[kWarpSize];
  BinOutput outputs[kFilters ? kWarpSize : 1];
};

// Bins have a power of two of rows. With two sizes of rows, a segment fills at least five eighths of its bin.
constexpr int kNarrowRow = 5;

// One round: gives bins of 2^lane_bits rows to as many lanes' segments as fit in the tile, and sorts those. Segments
// that are longer than `smaller_bin` come first. Returns the length that this lane has left.
template <int kItems>
SEGSORT_DEVICE int sort_round(const Params& params, i64 first_segment, const Segment& segment, int length,
                              int lane_bits, int smaller_bin) {
  PlanStorage& storage = shared_storage<PlanStorage[kBlock.threads / kWarpSize]>()[simt::warp_index()];
  const Team team = Team::of_warp();
  const i64 origin = kHasOffsets ? 0 : first_segment * params.segments.longest;
  const BinLayout<kItems> layout{storage.bins, storage.outputs, 1 << lane_bits, first_segment, origin};

  const bool needy = length > smaller_bin;
  const u32 needy_lanes = simt::ballot(needy);
  const int bin = needy ? count_before(needy_lanes, team.lane)
                        : simt::popcount(needy_lanes) + count_before(~needy_lanes, team.lane);
  if (const int row = bin << lane_bits; row < kWarpSize) {
    const int first_slot = row * kItems;
    storage.bins[row] = {BinIndex(segment.begin - origin - first_slot), first_slot + length};
    if constexpr (kFilters) {
      const int kept = length > 0 ? int(segment.kept) : 0;
      storage.outputs[row] = {segment.target(params) - first_slot, first_slot + kept, team.lane};
    }
    length = 0;
  }
  team.sync();
  if (const int first_row = team.lane & -layout.lanes; first_row != team.lane) {
    storage.bins[team.lane] = storage.bins[first_row];
    if constexpr (kFilters) storage.outputs[team.lane] = storage.outputs[first_row];
  }
  team.sync();
  const Tile tile(team, storage.tile, 0);
  const Route route{params, kInput, kOutput};
  sort_bins<kItems>({tile, layout, route});
  team.sync();
  return length;
}

// Sorts each lane's segment, the longest ones first.
SEGSORT_DEVICE void sort_short_segments(const Params& params, i64 first_segment, const Segment& segment) {
  int length = int(segment.length);
  for (int longest = warp_max(u32(length)); longest > 0; longest = warp_max(u32(length))) {
    if (longest == 1 && !kFilters) {
      const i64 position = kIndex == Index::kInArray ? segment.begin : 0;
      return Moved<1>{segment.begin, position, {0}, {length > 0 ? segment.begin : kNowhere}}.move(
          {params, kInput, kOutput});
    }
    const int lane_bits = bit_width(u32(longest - 1) / kItemsPerThread);
    const int narrow_bin = kNarrowRow << lane_bits;
    const int half_bin = lane_bits > 0 ? kItemsPerThread << (lane_bits - 1) : 0;
    length = longest <= narrow_bin
                 ? sort_round<kNarrowRow>(params, first_segment, segment, length, lane_bits, half_bin)
                 : sort_round<kItemsPerThread>(params, first_segment, segment, length, lane_bits, narrow_bin);
  }
}

// Lists each lane's segment, unless it is empty.
SEGSORT_DEVICE void list_segments(const Params& params, int lane, Segment segment) {
  const bool is_long = segment.length > kLongestPiece;
  const bool admitted = is_long && admit_long_segment(params, segment.length);
  if constexpr (Less::kExists && !kFilters) {
    for (u32 lanes = simt::ballot(admitted); lanes != 0; lanes &= lanes - 1) {
      const Part part{broadcast(segment.begin, lowest_bit(lanes)), broadcast(segment.length, lowest_bit(lanes))};
      add_merge_segment(params.tables, lane, part, kInput);
    }
  } else if (admitted) {
    const u64 range =
        add_range(params.tables, 0, {segment.begin, segment.length, segment.target(params), segment.kept});
    if constexpr (kFilters) selections_of(params.tables)[range] = {.segment = segment.index};
  }
  add_pieces(params.tables, lane, is_long ? Piece() : Piece::whole(segment));
}

SEGSORT_DEVICE void plan(const Params& params) {
  constexpr int kWarps = kBlock.threads / kWarpSize;
  const i64 batch = params.segments_per_warp;
  for (i64 first = (i64{simt::block_index()} * kWarps + simt::warp_index()) * batch; first < params.segments.count;
       first += i64{simt::block_count()} * kWarps * batch) {
    const int lane = lane_index();
    const Segment segment =
        lane < batch && first + lane < params.segments.count ? read_segment(params, first + lane) : Segment{};
    const bool is_short = segment.length <= kLongestShort;
    if (simt::ballot(!is_short) != 0) list_segments(params, lane, is_short ? Segment{} : segment);
    sort_short_segments(params, first, {segment.index, segment.begin, is_short ? segment.length : 0, segment.kept});
  }
}

}  // namespace segsort

SEGSORT_KERNEL(plan)
