// A group is the items of a sorted segment whose keys are equal. This finds those of a tile of the sorted copy. They
// may reach past both ends of the tile, so slots here count on from it in both directions.
#pragma once

#include "grid/chain.cuh"
#include "passes/ties/marks.cuh"
#include "warp/search.cuh"

namespace segsort::ties {

template <class Job>
SEGSORT_DEVICE bool is_key(const Job& job, const pack::Item& item) {
  const Bounds<i64> keys = keys_of(job, item.segment);
  return keys.low <= item.offset && item.offset < keys.high;
}

template <class Job>
class Groups {
  static constexpr AnswerPolicy kPolicy = Job::kPolicy.answer;
  static constexpr int kItems = kPolicy.items_per_thread;

  // A user's operator must see no nulls, and a comparator no keys of different segments together.
  static constexpr bool kComparesAnyItems =
      !Job::Order::kCallsOperator || (Job::Order::kHasRadixKeys && !Job::Order::Nulls::kExist);

  // Of 32 slots: a bit for each that starts a group, and the groups that start in the tile before them.
  struct alignas(8) StartRow {
    u32 starts;
    int before;
  };

 public:
  struct Storage {
    typename Marks<Job>::Storage marks;
    StartRow rows[kPolicy.tile_items() / kWarpSize];
    u16 begins[kPolicy.tile_items() + 1];  // by group
    i64 first_begin;
    i64 last_end;
    i64 earlier;
  };

  // The functions below need a barrier after this, and after the steps that name them.
  SEGSORT_DEVICE Groups(const Job& job, const Team& team, const pack::Tile<Job>& tile, Storage& storage)
      : job_(job), team_(team), tile_(tile), storage_(storage), marks_(job, team, tile, storage.marks) {
    const u32 row = find_starts();
    const Sums<int> sums = team.sums(simt::popcount(row));
    count_ = sums.total;
    if (team.lane < kItems) storage.rows[team.warp * kItems + team.lane] = {row, sums.before};
    team.sync();
  }

  // For begin_of() and end_of().
  SEGSORT_DEVICE void list_begins() const {
    for_each_slot<kItems>(team_, [&](Slot slot) {
      const int group = before(slot);
      if (starts_one(slot)) storage_.begins[group] = u16(slot);
    });
  }

  SEGSORT_DEVICE int count() const { return count_; }
  SEGSORT_DEVICE const Marks<Job>& marks() const { return marks_; }

  // For the slots of this thread's stripe, with no barrier.
  SEGSORT_DEVICE bool starts_one(Slot slot) const { return (row_of(slot).starts & 1U << team_.lane) != 0; }
  SEGSORT_DEVICE int before(Slot slot) const {
    const StartRow row = row_of(slot);
    return row.before + count_before(row.starts, team_.lane);
  }

  // Those that start in the tile before a slot.
  SEGSORT_DEVICE int before(int slot) const {
    const StartRow row = storage_.rows[slot / kWarpSize];
    return row.before + count_before(row.starts, slot % kWarpSize);
  }

  // It is -1 for a group that starts in an earlier tile.
  SEGSORT_DEVICE int group_of(Slot slot) const { return before(slot) - (starts_one(slot) ? 0 : 1); }

  SEGSORT_DEVICE int own_begin_of(int group) const { return storage_.begins[group]; }
  SEGSORT_DEVICE i64 begin_of(int group) const { return group < 0 ? storage_.first_begin : own_begin_of(group); }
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
      simt::trace(Path::kTiesGroupPastTheTile);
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
    if constexpr (Job::kTraits.rounds > 1) {  // the copy has only positions
      const auto item = [&](i64 index) {
        return i64(lesser<u64>(job_.origin_of({}, index), job_.args().num_items - 1));
      };
      return Job::Columns::are_equal(job_.args(), item(earlier), item(later));
    }
    return job_.order().are_equal(job_.source(kSpare).keys(), earlier, later);
  }

  SEGSORT_DEVICE StartRow row_of(Slot slot) const { return storage_.rows[team_.warp * kItems + slot.item]; }

  // Lane i returns the bits of the warp's row i.
  SEGSORT_DEVICE u32 find_starts() const {
    u32 differing = 0;
    const auto note = [&](Slot slot, bool differs) {
      simt::set_if(team_.lane == slot.item, differing, simt::ballot(differs));
    };
    if (kComparesAnyItems && marks_.is_dense() && tile_.number > 0 && tile_.is_full()) {
      // Every slot has an item before it, and to compare the wrong ones does no harm.
      const i64 first = marks_.index_of_slot_zero() + first_of_stripe<kItems>(team_);
      for_each_slot<kItems>(team_,
                            [&](Slot slot) { note(slot, !are_equal(first + slot.step() - 1, first + slot.step())); });
    } else {
      loop_over_slots<kItems>(team_, [&](Slot slot) { note(slot, differs_from_last(slot)); });
    }
    const int row = team_.warp * kItems + team_.lane;
    return team_.lane < kItems ? (differing & ~marks_.nulls_in(row)) | marks_.firsts_in(row) : 0;
  }

  SEGSORT_DEVICE bool differs_from_last(int slot) const {
    const int row = slot / kWarpSize;
    if (slot >= tile_.length || ((marks_.firsts_in(row) | marks_.nulls_in(row)) >> team_.lane & 1) != 0) return false;
    const i64 index = marks_.index_of(slot);
    return !are_equal(index - 1, index);
  }

  const Job& job_;
  const Team& team_;
  const pack::Tile<Job>& tile_;
  Storage& storage_;
  Marks<Job> marks_;
  int count_ = 0;
};

}  // namespace segsort::ties
