// One pass of the merge sort of long segments, for comparators. Before pass p a segment is sorted in runs of
// kLongestPiece << p items; the pass merges each pair, a tile of output at a time. A segment's last pass ends in the
// output, and later ones leave it alone.
#pragma once

#include "block/comparison_sort.cuh"
#include "plan/merge_lists.cuh"

namespace segsort {

static_assert(kBlock.threads * kItemsPerThread == kMergeTileItems);

// The parts of two runs that make up a tile of output, side by side in the tile.
struct MergeLayout {
  static constexpr int kItems = kItemsPerThread;

  i64 left;
  i64 right;  // where slot 0 would be, if the right part reached that far
  i64 output;
  int left_length;
  int length;
  int kept;

  SEGSORT_DEVICE bool holds(int first, int step) const { return step < length - first; }
  SEGSORT_DEVICE bool keeps(int first, int step) const { return step < (kTopK ? kept : length) - first; }

  SEGSORT_DEVICE i64 some_index(int first, int step) const {
    const int slot = lesser(first + step, length - 1);
    return (slot < left_length ? left : right) + slot;
  }

  template <class T>
  SEGSORT_DEVICE T* source(T* array, int first, int step) const {
    T* in_left = simt::global(array + left + first);
    T* in_right = simt::global(array + right + first);
    return (step < left_length - first ? in_left : in_right) + step;
  }
  template <class T>
  SEGSORT_DEVICE T* target(T* array, int first, int step) const {
    return simt::global(array + output + first) + step;
  }

  // The runs have their values already.
  SEGSORT_DEVICE i64 position(int /*slot*/, int /*from*/) const { return 0; }
};

struct MergeTask {
  MergeLayout layout;  // of length 0 if there is nothing to do
  i64 segment_begin;
  int passes_left;  // after this one

  SEGSORT_DEVICE Route route(const Params& params) const {
    const bool rebases = kIndex == Index::kInSegment && !kFilters && passes_left == 0;
    return {params, place_before(passes_left + 1), place_before(passes_left), rebases ? segment_begin : 0};
  }
};

struct MergeStorage {
  TileStorage<kMergeTileItems> tile;
  MergeTask tasks[kMergeBatch];
};

// How many of a pair's first `taken` outputs come from its left run. Runs of like keys give in proportion to their
// lengths, to within a square root or so, and looking there first saves half of the reads.
SEGSORT_DEVICE i64 find_split(const Params& params, const Key* pair, i64 left_length, i64 pair_length, i64 taken) {
  const auto take_right = [&](i64 i) { return comes_before(params, pair + left_length + taken - 1 - i, pair + i); };
  i64 low = greater<i64>(0, taken - (pair_length - left_length));
  i64 high = lesser(taken, left_length);
  if (low == high) return low;
  const i64 guess = i64(float(taken) * simt::divide_roughly(float(left_length), float(pair_length)));
  const i64 radius = i64{1} << (bit_width(u64(pair_length)) + 1) / 2;
  const i64 below = clamp(guess - radius, low, high - 1);
  const i64 above = clamp(guess + radius, low, high - 1);
  const bool is_below = take_right(below);
  const bool is_above = !take_right(above);
  low = is_below ? low : (is_above ? above : below) + 1;
  high = is_below ? below : is_above ? high : above;
  return first_true(low, high, take_right);
}

// Two neighbouring lanes find where the tile starts and ends in the left run. Only the first has the whole task.
SEGSORT_DEVICE MergeTask find_task(const Params& params, MergeTile tile, bool finds_end) {
  MergeTask task{.segment_begin = tile.segment.begin,
                 .passes_left = merge_passes(tile.segment.length) - 1 - params.merge_pass};
  const i64 run = i64{kLongestPiece} << params.merge_pass;
  const i64 tile_begin = i64{tile.index} * kMergeTileItems;
  const i64 tiles_per_pair = i64{2 * kLongestPiece / kMergeTileItems} << params.merge_pass;
  const i64 taken = (tile.index & (tiles_per_pair - 1)) * kMergeTileItems;
  const i64 pair_length = lesser(2 * run, tile.segment.length - (tile_begin - taken));
  const i64 left = tile.segment.begin + tile_begin - taken;
  const i64 left_length = lesser(run, pair_length);
  const bool is_last = task.passes_left == 0;
  const i64 kept = is_last ? tile.segment.kept - taken : kMergeTileItems;
  const int length = task.passes_left < 0 || kept <= 0 ? 0 : int(lesser<i64>(kMergeTileItems, pair_length - taken));

  i64 from_left = 0;
  if (length > 0) {
    const Key* keys = task.route(params).keys().source + left;
    from_left = find_split(params, keys, left_length, pair_length, finds_end ? taken + length : taken);
  }
  // A comparator that is no order may have the two ends cross.
  const int left_items = int(clamp<i64>(broadcast(from_left, lane_index() | 1) - from_left, 0, length));
  task.layout = {left + from_left,
                 left + left_length + taken - from_left - left_items,
                 (is_last ? tile.segment.target : left) + taken,
                 left_items,
                 length,
                 int(clamp<i64>(kept, 0, length))};
  return task;
}

SEGSORT_DEVICE void prefetch_task(const Params& params, const MergeTask& task, const Team& team) {
  const MergeLayout& layout = task.layout;
  const auto prefetch = [&](const auto& column) {
    prefetch_items(column, layout.left, layout.left_length, team);
    prefetch_items(column, layout.right + layout.left_length, layout.length - layout.left_length, team);
  };
  prefetch(task.route(params).keys());
  if constexpr (kHasValues) prefetch(task.route(params).values());
}

SEGSORT_DEVICE void merge(const Params& params) {
  const Counters& counters = *simt::global(params.tables.counters);
  if ((counters.merge_passes >> params.merge_pass & 1) == 0 || dropped_pieces(params.tables)) return;
  auto& storage = shared_storage<MergeStorage>();
  const u64 tiles = counters.merge_tiles;
  const u64 blocks = simt::block_count();

  // The searches of a batch run side by side, since each is a long chain of reads.
  for (u64 first = simt::block_index(); first < tiles; first += kMergeBatch * blocks) {
    if (simt::warp_index() < 2 * kMergeBatch / kWarpSize) {
      const int thread = simt::thread_index();
      const u64 entry = first + thread / 2 * blocks;
      const MergeTask task = find_task(
          params, entry < tiles ? simt::global(params.tables.merge_tiles)[entry] : MergeTile{}, thread % 2 == 1);
      if (thread % 2 == 0) storage.tasks[thread / 2] = task;
    }
    sync_block();
    for (int i = 0; i < kMergeBatch && first + i * blocks < tiles; ++i) {
      const MergeTask task = storage.tasks[i];
      if (task.layout.length == 0) continue;
      const Tile tile(Team::of_block(nullptr), storage.tile, 0);
      const Route route = task.route(params);
      const Trip<MergeLayout> trip{tile, task.layout, route};
      const ComparisonSort sort(trip);
      sort.merge(task.layout.left_length, task.layout.length);
      sort.write();
      if (i + 1 < kMergeBatch) prefetch_task(params, storage.tasks[i + 1], tile.team);
      sync_block();
    }
    sync_block();
  }
}

}  // namespace segsort

SEGSORT_KERNEL(merge)
