// Lists the segments that teams or blocks select from, and gives the long ones their room in the survey.
#pragma once

#include "io/segments.cuh"
#include "passes/select/tables.h"
#include "warp/collectives.cuh"

namespace segsort::select {

inline constexpr u32 kNoEntry = ~0U;
inline constexpr u64 kNotSurveyed = ~0ULL;

template <class Job>
SEGSORT_DEVICE Division division_of(const Job& job, i64 length) {
  return divide(Job::kPolicy.select, ceil_log2(length), bit_width(u32(job.args().top_k.k)) - 1,
                job.params.select.least_task_bits);
}

SEGSORT_DEVICE u64 parts_of(i64 length, int part_bits) { return (u64(length - 1) >> part_bits) + 1; }

// A row, as the planner would have listed it.
template <class Job>
SEGSORT_DEVICE BlockEntry entry_of_row(const Job& job, const Segment& row) {
  const Tables& tables = job.params.select;
  return {row.index, row.begin, row.length,
          row.length > tables.longest_unsurveyed ? row.index * tables.minima_per_row : kNotSurveyed,
          u64(row.index) * tables.tasks_per_row};
}

template <class Job>
class Intake {
 public:
  SEGSORT_DEVICE explicit Intake(const Job& job) : job_(job), tables_(job.params.select) {}

  // Each lane of a warp adds a segment, unless its length is 0.
  SEGSORT_DEVICE void add(int lane, const Segment& segment) const {
    Tasks tasks;
    const bool has_block = segment.length > tables_.longest_for_teams && add_for_block(segment, tasks);
    add_for_teams(lane, segment.index, segment.length > 0 && !has_block && tables_.for_teams.room > 0);
    for_each_lane_where(tasks.first < tasks.end, [&](int owner) {
      const Tasks of_owner = broadcast(tasks, owner);
      for (u64 task = of_owner.first + lane; task < of_owner.end; task += kWarpSize)
        tables_.entry_of_task.elements[task] = u32(of_owner.entry);
    });
  }

 private:
  struct Tasks {
    u64 first = 0;
    u64 end = 0;
    u64 entry = kNoEntry;
  };

  SEGSORT_DEVICE void add_for_teams(int lane, i64 segment, bool adds) const {
    const u32 adding = simt::ballot(adds);
    if (adding == 0) return;
    u64 first = 0;
    if (lane == 0) first = simt::atomic_add(&tables_.counters->for_teams, u64(simt::popcount(adding)));
    const u64 entry = broadcast(first, 0) + count_before(adding, lane);
    if (adds && entry < tables_.for_teams.room) tables_.for_teams.elements[entry] = segment;
  }

  // Only windows that overlap can find a table full. One that gets no block goes to a team, and one that gets no room
  // in the survey is read by whoever selects from it. Returns whether the segment has a block.
  SEGSORT_DEVICE bool add_for_block(const Segment& segment, Tasks& tasks) const {
    Counters& counters = *tables_.counters;
    const u64 index = simt::atomic_add(&counters.for_blocks, u64{1});
    if (index >= tables_.for_blocks.room) {
      simt::trace(Path::kSelectNoRoomForBlock);
      return false;
    }
    BlockEntry entry{segment.index, segment.begin, segment.length, kNotSurveyed, 0};
    if (segment.length > tables_.longest_unsurveyed) tasks = add_to_survey(entry, index);
    tables_.for_blocks.elements[index] = entry;
    return true;
  }

  SEGSORT_DEVICE Tasks add_to_survey(BlockEntry& entry, u64 index) const {
    Counters& counters = *tables_.counters;
    const Division division = division_of(job_, entry.length);
    const u64 minima = round_up<u64>(parts_of(entry.length, division.group_bits), kMinimaAlignment);
    const u64 count = parts_of(entry.length, division.task_bits);
    const u64 first_minimum = simt::atomic_add(&counters.minima, minima);
    entry.first_task = simt::atomic_add(&counters.tasks, count);
    const u64 room = tables_.entry_of_task.room;
    const bool fits = first_minimum + minima <= tables_.minima.room && entry.first_task + count <= room;
    if (fits) entry.first_minimum = first_minimum;
    if (!fits) simt::trace(Path::kSelectNoRoomInSurvey);
    return {entry.first_task, lesser(entry.first_task + count, room), fits ? index : kNoEntry};
  }

  const Job& job_;
  const Tables& tables_;
};

}  // namespace segsort::select
