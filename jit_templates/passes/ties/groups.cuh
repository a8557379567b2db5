// A group is the items of a sorted segment whose keys are equal. This finds those of a tile of the sorted copy. They
// may reach past both ends of the tile, so slots here count on from it in both directions.
#pragma once

#include "grid/chain.cuh"
#include "io/validity.cuh"
#include "passes/pack/packed.cuh"
#include "warp/search.cuh"

namespace segsort::ties {

// The offsets of a sorted segment that hold keys, and not nulls.
template <class Job>
SEGSORT_DEVICE Bounds<i64> keys_of(const Job& job, const Segment& segment) {
  using Nulls = typename Job::Order::Nulls;
  const i64 nulls = Nulls::kExist ? counted_nulls(job.args(), segment.index, segment.length) : 0;
  return {Nulls::keys_begin(nulls), Nulls::keys_begin(nulls) + segment.length - nulls};
}

template <class Job>
SEGSORT_DEVICE bool is_key(const Job& job, const pack::Item& item) {
  const Bounds<i64> keys = keys_of(job, item.segment);
  return keys.low <= item.offset && item.offset < keys.high;
}

template <class Job>
class Groups {
  static constexpr AnswerPolicy kPolicy = Job::kPolicy.answer;
  static constexpr int kItems = kPolicy.items_per_thread;

  // Of 32 slots: a bit for each that starts a group, and the groups that start in the tile before them.
  struct alignas(8) StartRow {
    u32 starts;
    int before;
  };

 public:
  struct Storage {
    StartRow rows[kPolicy.tile_items() / kWarpSize];
    u16 begins[kPolicy.tile_items()];  // by group
    i64 first_begin;
    i64 last_end;
    i64 earlier;
  };

  // The functions below need a barrier after this, and after the find_...() that they name.
  SEGSORT_DEVICE Groups(const Job& job, const Team& team, const pack::Tile<Job>& tile, Storage& storage)
      : job_(job), team_(team), tile_(tile), storage_(storage) {
    const u32 own = find_starts();
    u32 row = 0;  // lane i keeps the warp's row i
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const u32 starts = simt::ballot((own >> i & 1) != 0);
      row = team.lane == i ? starts : row;
    }
    const Sums<int> sums = team.sums(simt::popcount(row));
    count_ = sums.total;
    if (team.lane < kItems) storage.rows[team.warp * kItems + team.lane] = {row, sums.before};
    team.sync();
    for_each_slot<kItems>(team, [&](Slot slot) {
      if ((own >> slot.item & 1) != 0) storage.begins[before(slot)] = u16(slot);
    });
  }

  // Those that start in the tile before a slot.
  SEGSORT_DEVICE int before(int slot) const {
    const StartRow row = storage_.rows[slot / kWarpSize];
    return row.before + count_before(row.starts, slot % kWarpSize);
  }

  SEGSORT_DEVICE bool starts_one(int slot) const {
    return (storage_.rows[slot / kWarpSize].starts >> slot % kWarpSize & 1) != 0;
  }

  // It is -1 for a group that starts in an earlier tile.
  SEGSORT_DEVICE int group_of(int slot) const { return before(slot) - (starts_one(slot) ? 0 : 1); }

  SEGSORT_DEVICE i64 begin_of(int group) const { return group < 0 ? storage_.first_begin : storage_.begins[group]; }
  SEGSORT_DEVICE i64 end_of(int group) const { return group + 1 < count_ ? begin_of(group + 1) : storage_.last_end; }
  SEGSORT_DEVICE i64 in_earlier_tiles() const { return storage_.earlier; }

  // Each of these three takes a warp of its own.

  // For begin_of().
  SEGSORT_DEVICE void find_first_begin() const {
    if (team_.warp != 1 || starts_one(0) || tile_.length == 0) return;
    const pack::Item item = tile_.item_in(0);
    const Bounds<i64> keys = keys_of(job_, item.segment);
    const auto ties = [&](i64 offset) { return are_equal(item.segment.begin + offset, item.index()); };
    const i64 begin = is_key(job_, item)       ? warp_first_true(team_.lane, keys.low, item.offset, ties)
                      : item.offset < keys.low ? 0
                                               : keys.high;
    if (team_.lane == 0) storage_.first_begin = begin - item.offset;
  }

  // For end_of().
  SEGSORT_DEVICE void find_last_end() const {
    if (team_.warp != 2 || tile_.length == 0) return;
    const pack::Item item = tile_.item_in(tile_.length - 1);
    const Bounds<i64> keys = keys_of(job_, item.segment);
    const auto differs = [&](i64 offset) { return !are_equal(item.index(), item.segment.begin + offset); };
    i64 end = item.offset + 1;
    if (!is_key(job_, item)) {
      end = item.offset < keys.low ? keys.low : item.segment.length;
    } else if (simt::uniform(end < keys.high && !differs(end) ? 1 : 0) != 0) {
      simt::trace("ties: group past the tile");
      end = warp_first_true(team_.lane, end, keys.high, differs);
    }
    if (team_.lane == 0) storage_.last_end = tile_.length - 1 + end - item.offset;
  }

  // For in_earlier_tiles(): the groups of all segments, or only those of the segment that the tile starts in.
  SEGSORT_DEVICE void find_earlier(bool in_segment) const {
    if (team_.warp != 0) return;
    const int last = tile_.length - 1;
    const i64 last_segment = in_segment && last >= 0 ? last - tile_.item_in(last).offset : -1;
    const int own = last_segment >= 0 ? count_ - before(int(last_segment)) : count_;
    const u64 earlier = Chain(job_.params.pack.chain).pass_on(team_.lane, tile_.number, own, last_segment >= 0);
    if (team_.lane == 0) storage_.earlier = i64(earlier);
  }

 private:
  SEGSORT_DEVICE bool are_equal(i64 earlier, i64 later) const {
    return job_.order().are_equal(job_.source(kSpare).keys(), earlier, later);
  }

  // A bit for each slot of this thread's stripe. All are located before any key is read, so that the reads overlap.
  SEGSORT_DEVICE u32 find_starts() const {
    if (tile_.length == 0) return 0;
    Stripe<i64, kItems> indices{};
    u32 starts = 0;
    u32 compared = 0;
    tile_.for_each(team_, [&](Slot slot, const pack::Item& item) {
      const Bounds<i64> keys = keys_of(job_, item.segment);
      const u32 bit = slot < tile_.length ? 1U << slot.item : 0;
      indices[slot.item] = item.index();
      starts |= item.offset == 0 || item.offset == keys.low || item.offset == keys.high ? bit : 0;
      compared |= keys.low < item.offset && item.offset < keys.high ? bit : 0;
    });
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const int back = int(compared >> i & 1);
      if (Job::Order::kCallsOperator && back == 0) continue;
      starts |= are_equal(indices[i] - back, indices[i]) ? 0 : 1U << i;
    }
    return starts;
  }

  const Job& job_;
  const Team& team_;
  const pack::Tile<Job>& tile_;
  Storage& storage_;
  int count_ = 0;
};

}  // namespace segsort::ties
