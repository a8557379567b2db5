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
    u16 begins[kPolicy.tile_items() + 1];  // by group
    i64 first_begin;
    i64 last_end;
    i64 earlier;
  };

  // The functions below need a barrier after this, and after the find_...() that they name.
  SEGSORT_DEVICE Groups(const Job& job, const Team& team, const pack::Tile<Job>& tile, Storage& storage)
      : job_(job), team_(team), tile_(tile), storage_(storage) {
    find_starts();
    u32 row = 0;  // lane i keeps the warp's row i
#pragma unroll
    for (int i = 0; i < kItems; ++i) simt::set_if(team.lane == i, row, simt::ballot(simt::has_bit(starts_, i)));
    const Sums<int> sums = team.sums(simt::popcount(row));
    count_ = sums.total;
    if (team.lane < kItems) storage.rows[team.warp * kItems + team.lane] = {row, sums.before};
    team.sync();
    for_each_slot<kItems>(team, [&](Slot slot) {
      const int group = before(slot);
      if (starts_one(slot)) storage.begins[group] = u16(slot);
    });
  }

  // For the slots of this thread's stripe, with no barrier.
  SEGSORT_DEVICE bool starts_one(Slot slot) const { return simt::has_bit(starts_, slot.item); }
  SEGSORT_DEVICE bool has_key(Slot slot) const { return simt::has_bit(keys_, slot.item); }
  SEGSORT_DEVICE i64 index_in(Slot slot) const { return indices_[slot.item]; }
  SEGSORT_DEVICE int before(Slot slot) const {
    const StartRow row = storage_.rows[team_.warp * kItems + slot.item];
    return row.before + count_before(row.starts, team_.lane);
  }

  // Those that start in the tile before a slot.
  SEGSORT_DEVICE int before(int slot) const {
    const StartRow row = storage_.rows[slot / kWarpSize];
    return row.before + count_before(row.starts, slot % kWarpSize);
  }

  // It is -1 for a group that starts in an earlier tile.
  SEGSORT_DEVICE int group_of(Slot slot) const { return before(slot) - (starts_one(slot) ? 0 : 1); }

  SEGSORT_DEVICE i64 begin_of(int group) const { return group < 0 ? storage_.first_begin : storage_.begins[group]; }
  SEGSORT_DEVICE i64 end_of(int group) const {
    const i64 next = storage_.begins[group + 1];
    return group + 1 < count_ ? next : storage_.last_end;
  }
  SEGSORT_DEVICE i64 in_earlier_tiles() const { return storage_.earlier; }

  // Each of these three takes a warp of its own.

  // For begin_of().
  SEGSORT_DEVICE void find_first_begin() const {
    if (team_.warp != 1 || tile_.length == 0 || (storage_.rows[0].starts & 1) != 0) return;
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

  // A segment's slots in the tile. Those that lie before the tile are -1.
  struct Stretch {
    i64 slot_zero = 0;  // the index of slot 0, if the segment reached that far
    int begin = 0;
    Bounds<int> keys{};
    int end = 0;
  };

  SEGSORT_DEVICE Stretch stretch_around(int slot) const {
    const pack::Item item = tile_.item_in(slot);
    const auto slot_of = [&](i64 offset) { return int(clamp<i64>(slot + offset - item.offset, -1, tile_.length)); };
    const Bounds<i64> keys = keys_of(job_, item.segment);
    return {item.index() - slot, slot_of(0), {slot_of(keys.low), slot_of(keys.high)}, slot_of(item.segment.length)};
  }

  // All slots are located before any key is read, so that the reads overlap.
  SEGSORT_DEVICE void find_starts() {
    if (tile_.length == 0) return;
    Stretch stretch;
    for_each_slot<kItems>(team_, [&](Slot slot) {
      const int at = lesser<int>(slot, tile_.length - 1);
      if (at >= stretch.end) stretch = stretch_around(at);
      indices_[slot.item] = stretch.slot_zero + at;
      const u32 bit = 1U << slot.item;
      if constexpr (Job::Order::Nulls::kExist) {
        simt::add_if(at == stretch.begin || at == stretch.keys.low || at == stretch.keys.high, starts_, bit);
        simt::add_if(stretch.keys.low <= at && at < stretch.keys.high, keys_, bit);
      } else {
        simt::add_if(at == stretch.begin, starts_, bit);
      }
    });
    const u32 compared = (Job::Order::Nulls::kExist ? keys_ : ~0U) & ~starts_;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const int back = simt::has_bit(compared, i) ? 1 : 0;
      if (Job::Order::kCallsOperator && back == 0) continue;
      simt::add_if(!are_equal(indices_[i] - back, indices_[i]) && back != 0, starts_, 1U << i);
    }
    starts_ &= low_bits(clamp(ceil_div(tile_.length - first_of_stripe<kItems>(team_), kWarpSize), 0, kItems));
  }

  const Job& job_;
  const Team& team_;
  const pack::Tile<Job>& tile_;
  Storage& storage_;
  int count_ = 0;

  // Of this thread's stripe. Slots past the tile's length have its last index.
  Stripe<i64, kItems> indices_{};
  u32 starts_ = 0;
  u32 keys_ = 0;  // only if there are nulls
};

}  // namespace segsort::ties
