// Writes the first item and the size of each group that starts in a tile of the sorted copy, and the new offset of each
// segment that does.
#pragma once

#include "grid/indices.cuh"
#include "io/mover.cuh"
#include "passes/ties/groups.cuh"

namespace segsort::ties {

template <class Job>
class WriteUnique {
  using Count = typename Job::Result;
  static constexpr int kAtOnce = Job::kPolicy.answer.moves_in_flight;
  static_assert(pack::Tile<Job>::kItems % kAtOnce == 0);

 public:
  static SEGSORT_DEVICE void run(const Job& job, const Team& team, const pack::Tile<Job>& tile,
                                 typename Groups<Job>::Storage& storage) {
    const bool has_sizes = job.args().answer.results != nullptr;
    prefetch_later_tile(job, team, tile);
    const Groups<Job> groups(job, team, tile, storage);
    groups.find_earlier(false);
    if (has_sizes) {
      groups.find_last_end();
      groups.list_begins();
    }
    team.sync();

    const i64 first = groups.in_earlier_tiles();
    MoveFrom<i64> moves[kAtOnce];
    groups.marks().for_each_index([&](Slot slot, i64 index) {
      const bool is_first = groups.starts_one(slot);
      const int group = groups.before(slot);
      moves[slot.item % kAtOnce] = {is_first, index, first + group};
      if (slot.item % kAtOnce == kAtOnce - 1) move_items(job.source(kSpare), job.sink(kOutput), {0}, moves);
      if constexpr (Job::Order::Nulls::kExist)
        OutputBits{job.args().validity.mask_out}.write_each(team.lane, is_first, first + group,
                                                            !groups.marks().is_null(slot));
    });
    if (has_sizes) {
      Count* own_sizes = simt::global(sizes(job) + first);
      for_each_slot<pack::Tile<Job>::kItems>(team, [&](Slot slot) {
        const int group = groups.before(slot);
        simt::store_if(groups.starts_one(slot), own_sizes + u32(group), Count(groups.end_of(group) - slot));
      });
    }

    const i64 end = tile.packed.first_segment_of(tile.number + 1);
    for (i64 segment = tile.packed.first_segment_of(tile.number) + team.thread(); segment < end;
         segment += team.threads())
      offsets(job)[segment] = Count(first + groups.before(int(tile.packed.start_of(segment) - tile.first)));
  }

  // Whatever the segments, the caller gets offsets that are safe to follow.
  template <int kThreads>
  static SEGSORT_DEVICE void write_nothing(const Job& job) {
    for_each_index<kThreads>(job.args().segments.count + 1, [&](i64 segment) { offsets(job)[segment] = 0; });
  }

  // The outputs after the last group, in a launch of their own.
  template <int kThreads>
  static SEGSORT_DEVICE void fill(const Job& job) {
    const i64 end = job.params.ties.filled_up_to;
    const i64 used = i64(lesser(u64(offsets(job)[job.args().segments.count]), u64(end)));
    for_each_index<kThreads>(end - used, [&](i64 i) {
      job.sink(kOutput).template write_unused<Job::Source::Values::kIsPositions>(used + i, job.fill());
      if (job.args().answer.results != nullptr) sizes(job)[used + i] = 0;
    });
  }

 private:
  // Some block will take it when this one has finished. If segments have gaps, this is only a guess.
  static SEGSORT_DEVICE void prefetch_later_tile(const Job& job, const Team& team, const pack::Tile<Job>& tile) {
    constexpr int kTileItems = pack::Packed<Job>::kTileItems;
    const i64 begin = tile.first + i64{kTileItems} * simt::block_count();
    if (begin + kTileItems <= tile.packed.items())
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
