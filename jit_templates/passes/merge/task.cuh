// Finds the parts of two sorted runs that merge into one tile of output.
//
// With a comparator that is no order, neighbouring tiles may not join, and the round spoils the segment. Its source is
// still whole then, and is where the next round would write. So that round only leaves it there, or copies it to the
// output if no more would follow.
#pragma once

#include "passes/merge/intake.cuh"
#include "policy.h"
#include "thread/search.cuh"

namespace segsort::merge {

// Those two parts, side by side in a tile. io/layout.cuh says what a layout is.
template <int kItemsPerThread, class Window>
struct PairLayout {
  static constexpr int kItems = kItemsPerThread;

  i64 left;
  i64 right;  // where slot 0 would be, if the right part reached that far
  i64 output;
  int left_length;
  int length;
  int kept;

  SEGSORT_DEVICE bool holds(int first, int step) const { return step < length - first; }
  SEGSORT_DEVICE bool keeps(int first, int step) const { return step < (Window::kMayDrop ? kept : length) - first; }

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

  // Never asked for: runs come from a spare copy, and have their positions already.
  SEGSORT_DEVICE i64 index_in_array(int /*slot*/, int /*from*/) const { return 0; }
  SEGSORT_DEVICE i64 index_in_segment(int /*slot*/, int /*from*/) const { return 0; }
};

template <class Job>
struct Task {
  static constexpr TileShape kShape = Job::kPolicy.merge.tile;
  static constexpr int kFirstRun = Job::kPolicy.pieces.longest();
  using Layout = PairLayout<kShape.items_per_thread, typename Job::Window>;

  Layout layout;  // of length 0 if there is nothing to do
  i64 segment_begin;
  Place from;
  Place to;

  // Runs that were sorted straight from the input counted their positions from 0, which the last round mends.
  SEGSORT_DEVICE auto source(const Job& job) const {
    return job.source(from, Job::LongSegments::sorts_from(job) == kInput && to == kOutput ? segment_begin : 0);
  }
  SEGSORT_DEVICE auto sink(const Job& job) const { return job.sink(to); }

  // Two neighbouring lanes find where a tile starts and ends in the left run. Only the first has the whole task. The
  // tile is null for none. `after_spoilt` says whether the round before has spoilt any segment.
  static SEGSORT_DEVICE Task find(const Job& job, OutputTile* listed, bool finds_end, bool after_spoilt) {
    constexpr int kSlots = kShape.slots();
    const int round = job.params.merge.round;
    const OutputTile tile = listed != nullptr ? OutputTile{listed->segment, listed->index} : OutputTile{};
    const auto spoilt_rounds = [&] { return &(listed - tile.index)->spoilt_rounds; };
    const int rounds_left = rounds_for<kFirstRun>(tile.segment.length) - 1 - round;  // after this one
    const bool copies = after_spoilt && listed != nullptr && (*spoilt_rounds() >> (round - 1) & 1) != 0;
    Task task{.segment_begin = tile.segment.begin,
              .from = place_before(rounds_left + (copies ? 2 : 1)),
              .to = place_before(greater(rounds_left, 0))};
    const i64 run = i64{kFirstRun} << round;
    const i64 tile_begin = i64{tile.index} * kSlots;
    const i64 tiles_per_pair = i64{2 * kFirstRun / kSlots} << round;
    const i64 taken = (tile.index & (tiles_per_pair - 1)) * kSlots;
    const i64 pair_length = lesser(2 * run, tile.segment.length - (tile_begin - taken));
    const i64 left = tile.segment.begin + tile_begin - taken;
    const i64 left_length = copies ? pair_length : lesser(run, pair_length);
    const bool is_last = rounds_left <= 0;
    const i64 kept = is_last ? tile.segment.kept - taken : kSlots;
    const bool has_work = (copies ? is_last : rounds_left >= 0) && kept > 0;
    const int length = has_work ? int(lesser<i64>(kSlots, pair_length - taken)) : 0;

    i64 from_left = 0;
    if (length > 0) {
      const auto* keys = task.source(job).keys().items + left;
      from_left = find_split(job.order(), keys, left_length, pair_length, finds_end ? taken + length : taken);
    }
    const i64 between_splits = broadcast(from_left, lane_index() | 1) - from_left;
    const int left_items = int(clamp<i64>(between_splits, 0, length));
    if (left_items != between_splits) {
      simt::trace(Path::kMergeGivenUp);
      simt::atomic_or(spoilt_rounds(), 1U << round);
      simt::atomic_or(&job.params.merge.counters->spoilt_rounds, 1U << round);
    }
    task.layout = {.left = left + from_left,
                   .right = left + left_length + taken - from_left - left_items,
                   .output = (is_last ? tile.segment.target : left) + taken,
                   .left_length = left_items,
                   .length = length,
                   .kept = int(clamp<i64>(kept, 0, length))};
    return task;
  }

 private:
  // How many of a pair's first `taken` outputs come from its left run. Runs of like keys give in proportion to their
  // lengths, to within a square root or so, and looking there first saves half of the reads.
  static SEGSORT_DEVICE i64 find_split(const typename Job::Order& order, const typename Job::Key* pair, i64 left_length,
                                       i64 pair_length, i64 taken) {
    const auto take_right = [&](i64 i) { return order.comes_before(pair + left_length + taken - 1 - i, pair + i); };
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
};

}  // namespace segsort::merge
