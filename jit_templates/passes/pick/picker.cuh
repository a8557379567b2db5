// A warp picks the best k items of a segment, for k up to 32. It reads a tile at a time into registers. Each lane keeps
// two minima of all that it has read, and the k-th least of those is a bound that lets little more than k keys pass.
#pragma once

#include "selection/candidates.cuh"
#include "warp/least.cuh"

namespace segsort::pick {

template <class Job>
class Picker {
  static constexpr PickPolicy kPolicy = Job::kPolicy.pick;
  static constexpr bool kHasNulls = Job::Order::Nulls::kExist;

  using Keys = SegmentKeys<Job>;
  using Key = typename Keys::Key;
  using Best = Candidates<Job, kPolicy.candidates_per_lane, kPolicy.candidates_per_lane, kPolicy.most_k>;
  using Quick = typename Keys::Quick;

 public:
  // For all warps of a block.
  using Storage = typename Best::template Storage<kPolicy.threads>;

  SEGSORT_DEVICE Picker(const Job& job, const Segment& segment, Storage& storage, int warp)
      : job_(job), segment_(segment), keys_(job, segment), best_(Team::of_warp(), storage, warp) {}

  SEGSORT_DEVICE void run() {
    Row<Key, 2> minima{~Key{}, ~Key{}};
    Key bound{};
#pragma unroll 1
    for (int first = 0; first < length(); first += kPolicy.rows * kWarpSize)
      bound = read_tile<kPolicy.rows>(first, minima);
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

  // The whole segment as a sequence (block/sequences.cuh).
  struct Whole : KeyArray<Key, kPolicy.fewest_rows> {
    Keys segment;
    SEGSORT_DEVICE Key load(int index) const { return segment[index]; }
  };

  SEGSORT_DEVICE const Team& team() const { return best_.team; }
  SEGSORT_DEVICE int length() const { return int(segment_.length); }
  SEGSORT_DEVICE int wanted() const { return kHasNulls ? greater(int(segment_.kept), 1) : int(segment_.kept); }

  // Lists the keys of the tile from `first` that are up to the new bound, and returns that.
  template <int kRows>
  SEGSORT_DEVICE Key read_tile(int first, Row<Key, 2>& minima) {
    const int count = length() - first;
    if constexpr (kRows > kPolicy.fewest_rows) {
      if (count <= kRows / 2 * kWarpSize) return read_tile<kRows / 2>(first, minima);
    }
    const int lane = lane_index();
    // Lanes trade columns from row to row, so that keys which are good at regular steps reach all the minima.
    constexpr int kTrades = lesser(kRows / 2, kPolicy.most_trades);
    Quick tile[kRows];
#pragma unroll
    for (int trade = 0; trade < kTrades; ++trade) {
      const int column = lane ^ trade;
#pragma unroll
      for (int row = trade; row < kRows; row += kTrades)
        tile[row] = keys_.load_if(row * kWarpSize < count - column, first + column, row * kWarpSize);
    }
    Quick least[2] = {tile[0], tile[kTrades]};
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      if (row != 0 && row != kTrades) least[row / kTrades % 2] = least[row / kTrades % 2].earlier(tile[row]);
      if (kHasNulls && tile[row].key() == FullKeys<typename Job::Order>::of_null()) ++nulls_;
    }
    minima = {lesser(minima[0], least[0].key()), lesser(minima[1], least[1].key())};
    const Key bound = bound_on_least(minima, wanted(), lane);

    const auto mark = [&](auto passes) {
      u32 bits = 0;
#pragma unroll
      for (int row = 0; row < kRows; ++row) simt::add_if(passes(tile[row]), bits, 1U << row);
#pragma unroll
      for (int trade = 1; trade < kTrades; trade *= 2) {
        const u32 untraded = ~0U / ((1U << trade) + 1);  // the rows without this bit
        bits = (bits & untraded) | (simt::shuffle_xor(bits, trade) & ~untraded);
      }
      return transpose_bits<1>(bits, lane) & low_bits(clamp(count - kWarpSize * lane, 0, kWarpSize));
    };
    const u32 passing = mark([quick_bound = Quick::of(bound)](Quick key) { return key.may_reach(quick_bound); });
    if (!best_.list.add_few(lane, passing, first + kWarpSize * lane, 2 * kWarpSize)) {
      simt::trace("pick: many pass");
      const Marks marks{mark([&](Quick key) { return key.key() < bound; }),
                        mark([&](Quick key) { return key.key() == bound; })};
      best_.list.add(team(), marks, first + kWarpSize * lane, wanted());
    }
    return bound;
  }

  // The good keys were in few lanes, so the bounds were poor.
  SEGSORT_DEVICE void list_exactly() {
    simt::trace("pick: overflow");
    const Whole whole{{nullptr, length()}, keys_};
    best_.list.count = 0;
    const Cut<Key> cut = find_cut(team(), whole, wanted(), 2 * kWarpSize, best_.histogram);
    take_in_rounds(team(), whole, ByCut<Key>{cut}, best_.list);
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
    for (int first = 0; first < count; first += kWarpSize) {
      const int slot = first + team().lane;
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
      const int lane = lane_index();
      const auto key_in = [&](int slot) { return keys_[list.indices[lesser(slot, list.count - 1)]]; };
      const auto write = [&](const auto& keys) {
        const int slot = slot_of_rank<FullKeys<typename Job::Order>::kBits>(keys, list.count, lane);
        if (simt::uniform(slot) < 0) return false;
        simt::trace("pick: ranked in registers");
        Best::write_row(job_, segment_, 0, list.indices[lesser(slot, list.count - 1)], key_in_slot(keys, slot));
        return true;
      };
      return list.count <= kWarpSize ? write(Row<Key, 1>{key_in(lane)})
                                     : write(Row<Key, 2>{key_in(lane), key_in(lane + kWarpSize)});
    }
  }

  const Job job_;
  const Segment segment_;
  const Keys keys_;
  Best best_;
  u32 nulls_ = 0;  // that this lane has met
};

}  // namespace segsort::pick
