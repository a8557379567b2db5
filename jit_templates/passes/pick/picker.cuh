// A warp picks the best k items of a segment, for k up to 32. It reads a tile at a time into registers. Each lane keeps
// two minima of all that it has read, and the k-th least of those is a bound that lets little more than k keys pass.
#pragma once

#include "selection/candidates.cuh"
#include "warp/least.cuh"

namespace segsort::pick {

template <class Job>
class Picker {
  static constexpr PickPolicy kPolicy = Job::kPolicy.pick;
  static constexpr int kRows = kPolicy.rows_per_part * kPolicy.parts;  // of a tile, with an item for each lane
  static constexpr bool kHasNulls = Job::Order::Nulls::kExist;

  using Keys = SegmentKeys<Job>;
  using Key = typename Keys::Key;
  using Best = Candidates<Job, kPolicy.candidates_per_lane, kPolicy.candidates_per_lane, kPolicy.most_k>;
  using Tile = Row<Key, kRows, 1>;

 public:
  // For all warps of a block.
  using Storage = typename Best::template Storage<kPolicy.threads>;

  SEGSORT_DEVICE Picker(const Job& job, const Segment& segment, Storage& storage, int warp)
      : job_(job), segment_(segment), keys_(job, segment), best_(Team::of_warp(), storage, warp) {}

  SEGSORT_DEVICE void run() {
    Row<Key, 2> minima{~Key{}, ~Key{}};
    Key bound;
#pragma unroll 1
    for (int first = 0; first < length(); first += kRows * kWarpSize) bound = read_tile(first, minima);
    if constexpr (kHasNulls) {
      const u32 nulls = simt::warp_sum(nulls_);
      if (team().lane == 0) job_.sink(kOutput).validity().write_null_count(segment_.index, nulls);
      if (segment_.kept == 0) return team().sync();
    }
    if (best_.list.overflowed()) list_exactly();
    if (best_.list.count > 2 * kWarpSize) drop_above(bound);
    if (Job::kTraits.by_position || best_.list.count > 2 * kWarpSize || !deliver_few()) {
      best_.load_keys(keys_, position_of);
      best_.deliver(job_, segment_, position_of);
    }
    team().sync();
  }

 private:
  static constexpr auto position_of = [](u32 index) { return i64{index}; };

  // The whole segment as a sequence (block/cut.cuh).
  struct Whole : KeyArray<Key, kPolicy.rows_per_part> {
    const Keys& segment;
    SEGSORT_DEVICE Key load(int index) const { return segment[index]; }
  };

  SEGSORT_DEVICE const Team& team() const { return best_.team; }
  SEGSORT_DEVICE int length() const { return int(segment_.length); }
  SEGSORT_DEVICE int wanted() const { return kHasNulls ? greater(int(segment_.kept), 1) : int(segment_.kept); }

  // Calls visit(row) for the rows of those parts of a tile that have any of its `count` items.
  template <class Visit>
  static SEGSORT_DEVICE void for_each_row(int count, Visit visit) {
#pragma unroll
    for (int first = 0; first < kRows; first += kPolicy.rows_per_part) {
      if (first > 0 && first * kWarpSize >= count) break;
#pragma unroll
      for (int row = first; row < first + kPolicy.rows_per_part; ++row) visit(row);
    }
  }

  // Lists the tile's keys that are up to the new bound, and returns that.
  SEGSORT_DEVICE Key read_tile(int first, Row<Key, 2>& minima) {
    const int count = length() - first;
    const int lane = team().lane;
    typename Keys::Single loaded[kRows];
    for_each_row(count, [&](int row) {
      loaded[row] = keys_.load_if(row * kWarpSize < count - lane, first + lane, row * kWarpSize);
    });
    Tile tile;
    for_each_row(count, [&](int row) {
      tile[row] = keys_.key_of(loaded[row]);
      minima[row % 2] = lesser(minima[row % 2], tile[row]);
      if (kHasNulls && tile[row] == FullKeys<typename Job::Order>::of_null()) ++nulls_;
    });
    const Key bound = bound_on_least(minima, wanted(), lane);

    const auto mark = [&](auto passes) {
      u32 bits = 0;
      for_each_row(count, [&](int row) { simt::add_if(passes(tile[row]), bits, 1U << row); });
      return transpose_bits<1>(bits, lane) & low_bits(clamp(count - kWarpSize * lane, 0, kWarpSize));
    };
    Marks marks{mark([&](Key key) { return !(bound < key); })};
    // Ties are told from the others only if they may be many.
    if (simt::warp_sum(simt::popcount(marks.below)) > 2 * kWarpSize) {
      simt::trace("pick: many pass");
      marks.tied = mark([&](Key key) { return key == bound; });
      marks.below -= marks.tied;
    }
    best_.list.add(team(), marks, first + kWarpSize * lane, wanted());
    return bound;
  }

  // The good keys were in few lanes, so the bounds were poor.
  SEGSORT_DEVICE void list_exactly() {
    simt::trace("pick: overflow");
    const Whole whole{{nullptr, length()}, keys_};
    best_.list.count = 0;
    take(team(), whole, find_cut(team(), whole, wanted(), 2 * kWarpSize, best_.histogram), best_.list);
  }

  // Earlier tiles had higher bounds. The list is rewritten in place, a row at a time.
  SEGSORT_DEVICE void drop_above(Key bound) {
    simt::trace("pick: earlier candidates dropped");
    IndexList& list = best_.list;
    best_.load_keys(keys_, position_of);
    const int count = list.count;
    list.count = 0;
    int ties = 0;
#pragma unroll 1
    for (int slot = team().lane; slot - team().lane < count; slot += kWarpSize) {
      const int some_slot = lesser(slot, count - 1);
      const Key key = best_.keys[some_slot];
      const u32 index = list.indices[some_slot];
      const u32 tied = simt::ballot(slot < count && key == bound);
      const bool stays =
          slot < count && (key == bound ? ties + count_before(tied, team().lane) < wanted() : key < bound);
      const u32 staying = simt::ballot(stays);
      team().sync();
      if (stays) list.indices[list.count + count_before(staying, team().lane)] = index;
      list.count += simt::popcount(staying);
      ties += simt::popcount(tied);
    }
    team().sync();
  }

  // For up to two candidates in each lane. Returns false if their keys are too close for the quick way to rank them.
  SEGSORT_DEVICE bool deliver_few() const {
    if constexpr (sizeof(Key) > sizeof(u128)) {
      return false;
    } else {
      const IndexList& list = best_.list;
      const auto key_in = [&](int slot) { return keys_[list.indices[lesser(slot, list.count - 1)]]; };
      const int lane = team().lane;
      const int slot =
          list.count <= kWarpSize
              ? slot_of_rank<FullKeys<typename Job::Order>::kBits>(Row<Key, 1>{key_in(lane)}, list.count, lane)
              : slot_of_rank<FullKeys<typename Job::Order>::kBits>(Row<Key, 2>{key_in(lane), key_in(lane + kWarpSize)},
                                                                   list.count, lane);
      if (slot < 0) return false;
      simt::trace("pick: ranked in registers");
      Best::write_row(job_, segment_, 0, list.indices[lesser(slot, list.count - 1)]);
      return true;
    }
  }

  const Job& job_;
  const Segment& segment_;
  const Keys keys_;
  Best best_;
  u32 nulls_ = 0;  // that this lane has met
};

}  // namespace segsort::pick
