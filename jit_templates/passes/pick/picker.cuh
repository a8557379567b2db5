// A warp picks the best k items of a segment, for k up to 32. It reads a tile at a time into registers. Each lane keeps
// two minima of all that it has read, and the k-th least of those is a bound that lets little more than k keys pass.
#pragma once

#include "selection/candidates.cuh"
#include "selection/key_tile.cuh"
#include "warp/least.cuh"

namespace segsort::pick {

template <class Job>
class Picker {
  static constexpr PickPolicy kPolicy = Job::kPolicy.pick;
  static constexpr int kTile = kPolicy.rows * kWarpSize;
  static constexpr bool kHasNulls = Job::Order::Nulls::kExist;

  using Keys = SegmentKeys<Job>;
  using Key = typename Keys::Key;
  using Best = Candidates<Job, kPolicy.candidates_per_lane, kPolicy.candidates_per_lane, kPolicy.most_k>;

 public:
  // For all warps of a block.
  using Storage = typename Best::template Storage<kPolicy.threads>;

  SEGSORT_DEVICE Picker(const Job& job, const Segment& segment, Storage& storage, int warp)
      : job_(job), segment_(segment), keys_(job, segment), best_(Team::of_warp(), storage, warp) {}

  SEGSORT_DEVICE void run() {
    Row<Key, 2> minima{~Key{}, ~Key{}};
#pragma unroll 1
    for (int first = 0; first < length(); first += kTile) {
      const Key bound = read_tile<kPolicy.rows>(first, minima);
      const int most = first + kTile < length() ? best_.list.room - 4 * kWarpSize : 2 * kWarpSize;
      if (best_.list.count > most && !best_.list.overflowed()) drop_above(bound);
    }
    if constexpr (kHasNulls) {
      const u32 nulls = simt::warp_sum(nulls_);
      if (team().lane == 0) job_.sink(kOutput).validity().write_null_count(segment_.index, nulls);
      if (segment_.kept == 0) return team().sync();
    }
    if (best_.list.overflowed()) list_exactly();
    if (Job::kTraits.by_position || best_.list.count > 2 * kWarpSize) {
      best_.load_keys(keys_, position_of);
      best_.deliver(job_, segment_, position_of);
    } else if (best_.list.count > kWarpSize) {
      deliver_from_registers<2>();
    } else {
      deliver_from_registers<1>();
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
    using ThisTile = KeyTile<Job, kWarpSize, kRows>;
    const ThisTile tile(keys_, first, count, lane);
    if constexpr (kHasNulls) nulls_ += simt::popcount(tile.equal(FullKeys<typename Job::Order>::of_null()));
    const Row<Key, 2> of_tile = tile.minima();
    minima = {lesser(minima[0], of_tile[0]), lesser(minima[1], of_tile[1])};
    const Key bound = bound_on_least(minima, wanted(), lane);

    // From a bit for each row to one for each of 32 neighbours.
    const auto in_order = [&](u32 bits) {
#pragma unroll
      for (int trade = 1; trade < ThisTile::kTrades; trade *= 2) {
        const u32 untraded = ~0U / ((1U << trade) + 1);  // 0x5555..., 0x3333...: rows without this bit
        bits = (bits & untraded) | (simt::shuffle_xor(bits, trade) & ~untraded);
      }
      return transpose_bits<1>(bits, lane) & low_bits(clamp(count - kWarpSize * lane, 0, kWarpSize));
    };
    const int own_first = first + kWarpSize * lane;
    if (!best_.list.add_few(lane, in_order(tile.may_reach(bound)), own_first, 2 * kWarpSize)) {
      simt::trace(Path::kPickManyPass);
      best_.list.add(team(), {in_order(tile.below(bound)), in_order(tile.equal(bound))}, own_first, wanted());
    }
    return bound;
  }

  // The good keys were in few lanes, so the bounds were poor.
  SEGSORT_DEVICE void list_exactly() {
    simt::trace(Path::kPickOverflow);
    const Whole whole{{nullptr, length()}, keys_};
    best_.list.count = 0;
    const Cut<Key> cut = find_cut(team(), whole, wanted(), 2 * kWarpSize, best_.histogram);
    take_in_rounds(team(), whole, ByCut<Key>{cut}, best_.list);
  }

  // Earlier tiles had higher bounds. The list is rewritten in place, a row at a time.
  SEGSORT_DEVICE void drop_above(Key bound) {
    simt::trace(Path::kPickEarlierCandidatesDropped);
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

  // For up to kCount candidates in each lane.
  template <int kCount>
  SEGSORT_DEVICE void deliver_from_registers() const {
    simt::trace(Path::kPickRankedInRegisters);
    const IndexList& list = best_.list;
    const int lane = lane_index();
    const auto position_in = [&](int slot) { return list.indices[lesser(slot, list.count - 1)]; };
    Row<Key, kCount> keys;
#pragma unroll
    for (int i = 0; i < kCount; ++i) keys[i] = keys_[position_in(lane + i * kWarpSize)];
    const u32 slot = slot_of_rank<FullKeys<typename Job::Order>::kBits>(keys, list.count, lane);
    write_selected_row<true>(job_, segment_, Selected<Key>{lane, position_in(slot), key_in_slot(keys, slot)});
  }

  const Job job_;
  const Segment segment_;
  const Keys keys_;
  Best best_;
  u32 nulls_ = 0;  // that this lane has met
};

}  // namespace segsort::pick
