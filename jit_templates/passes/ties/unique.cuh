// Writes the first item and the size of each group that starts in a tile of the sorted copy, and the new offset of each
// segment that does. On request, each item gets the number of its group.
#pragma once

#include "grid/indices.cuh"
#include "io/mover.cuh"
#include "passes/ties/at_items.cuh"
#include "passes/ties/groups.cuh"

namespace segsort::ties {

template <class Job>
class WriteUnique {
  using Count = typename Job::Result;
  static constexpr int kAtOnce = Job::kPolicy.answer.moves_in_flight;

 public:
  struct Storage {
    typename Groups<Job>::Storage groups;
    Choose<Job::Ranks::kExist, typename Placer<Job>::Storage, NoStorage> place;
  };

  static SEGSORT_DEVICE void run(const Job& job, const Team& team, const pack::Tile<Job>& tile, Storage& storage) {
    prefetch_later_tile(job, team, tile);
    const Groups<Job> groups(job, team, tile, storage.groups);
    groups.find_earlier(false);
    if (job.args().answer.results != nullptr) groups.find_last_end();
    groups.list_begins();
    team.sync();

    const i64 first = groups.in_earlier_tiles();
    const Marks<Job>& marks = groups.marks();
    if (marks.is_dense()) {
      write_groups<kAtOnce>(job, team, groups, marks.index_of_slot_zero(), [](int slot) { return slot; });
    } else {
      simt::trace(Path::kTiesSegmentsApart);
      write_groups<1>(job, team, groups, 0, [&](int slot) { return marks.index_of(slot); });
    }

    if constexpr (Job::Ranks::kExist) {
      write_at_items(job, team, tile, storage.place, [&](Slot slot, const pack::Item& /*item*/) {
        return Job::Ranks::doubled(first + groups.group_of(slot));
      });
    }

    const auto write_offset = [&](i64 segment, i64 slot) {
      offsets(job)[segment] = Count(first + groups.before(int(slot)));
    };
    const i64 end = tile.packed.first_segment_of(tile.number + 1);
    if (!Job::Segments::kHaveOneLength && tile.has_many_empty()) {
      tile.search_segments(team, [&](const Segment& segment, i64 slot) {
        if (slot >= 0) write_offset(segment.index, slot);
      });
      if (team.thread() == 0 && !tile.is_full()) write_offset(tile.packed.segments(), tile.length);
      return;
    }
    for (i64 segment = tile.packed.first_segment_of(tile.number) + team.thread(); segment < end;
         segment += team.threads())
      write_offset(segment, tile.packed.start_of(segment) - tile.first);
  }

  // A tile with many empty segments leaves their offsets to a later launch. Each has that of the next with items.
  template <int kThreads>
  static SEGSORT_DEVICE void write_offsets_of_empty(const Job& job) {
    const pack::Packed<Job> packed(job);
    if (packed.tiles() == 0) return;
    for_each_index<kThreads>(packed.segments(), [&](i64 segment) {
      const i64 start = packed.start_of(segment);
      if (start < packed.start_of(segment + 1) || !pack::Tile<Job>{packed, start / packed.kTileItems}.has_many_empty())
        return;
      offsets(job)[segment] =
          offsets(job)[start < packed.items() ? packed.item_at(start).segment.index : packed.segments()];
    });
  }

  // Whatever the segments, the caller gets offsets that are safe to follow.
  template <int kThreads>
  static SEGSORT_DEVICE void write_nothing(const Job& job) {
    for_each_index<kThreads>(job.args().segments.count + 1, [&](i64 segment) { offsets(job)[segment] = 0; });
  }

  // The outputs after the last group, in the later launch.
  template <int kThreads>
  static SEGSORT_DEVICE void fill(const Job& job) {
    const i64 end = job.params.ties.filled_up_to;
    const i64 used = i64(lesser(u64(offsets(job)[job.args().segments.count]), u64(end)));
    const i64 aligned = used - used % kWarpSize;  // so that a warp writes whole sectors
    for_each_index<kThreads>(end - aligned, [&](i64 i) {
      if (aligned + i < used) return;
      job.write_unused(aligned + i);
      if (job.args().answer.results != nullptr) sizes(job)[aligned + i] = 0;
    });
  }

 private:
  // Neighbouring threads take neighbouring groups, so that a warp writes whole sectors. A slot's item is
  // offset_of(slot) past the index `anchor`.
  template <int kCount, class OffsetOf>
  static SEGSORT_DEVICE void write_groups(const Job& job, const Team& team, const Groups<Job>& groups, i64 anchor,
                                          OffsetOf offset_of) {
    const bool has_sizes = job.args().answer.results != nullptr;
    const int misalignment = int(groups.in_earlier_tiles() % kWarpSize);
    const int count = int(clamp<i64>(job.args().answer.outputs - groups.in_earlier_tiles(), 0, groups.count()));
#pragma unroll 1
    for (int of_warp = team.warp * kWarpSize * kCount - misalignment; of_warp < count;
         of_warp += team.threads() * kCount) {
      const int first = of_warp + team.lane;
      const i64 target = groups.in_earlier_tiles() + first;
      MoveFrom<decltype(offset_of(0))> moves[kCount];
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        const int group = first + i * kWarpSize;
        const bool exists = u32(group) < u32(count);
        const int begin = exists ? groups.own_begin_of(group) : 0;
        moves[i] = {exists, offset_of(begin), target + i * kWarpSize};
        if (has_sizes)
          simt::store_if(exists, sizes(job) + target + i * kWarpSize, Count(groups.end_of(exists ? group : 0) - begin));
        if constexpr (Job::Order::Nulls::kExist) {
          const bool is_null = (groups.marks().nulls_in(begin / kWarpSize) >> begin % kWarpSize & 1) != 0;
          OutputBits::of(job.args()).write_each(team.lane, exists, moves[i].to, !is_null);
        }
      }
      move_items(job.source(kSpare), job.sink(kOutput), {anchor}, moves);
    }
  }

  // Another block will soon take it. If segments have gaps, this is only a guess.
  static SEGSORT_DEVICE void prefetch_later_tile(const Job& job, const Team& team, const pack::Tile<Job>& tile) {
    constexpr int kTileItems = pack::Packed<Job>::kTileItems;
    const i64 begin = tile.first + i64{kTileItems} * Job::kPolicy.answer.tiles_ahead;
    if (Job::kTraits.rounds == 1 && begin + kTileItems <= tile.packed.items())
      Mover(job.source(kSpare).keys()).template prefetch<pack::Tile<Job>::kItems>(team, begin, kTileItems);
  }

  static SEGSORT_DEVICE Count* sizes(const Job& job) {
    return simt::global(static_cast<Count*>(job.args().answer.results));
  }
  static SEGSORT_DEVICE Count* offsets(const Job& job) {
    return simt::global(static_cast<Count*>(job.args().answer.offsets));
  }
};

}  // namespace segsort::ties
