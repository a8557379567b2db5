// The whole device finds the minima of long segments' groups, for the select pass. A warp takes a task at a time.
#pragma once

#include "passes/select/intake.cuh"
#include "selection/minima.cuh"
#include "selection/segment_keys.cuh"

namespace segsort::survey {

template <class Job>
struct Kernel {
  static constexpr SelectPolicy kPolicy = Job::kPolicy.select;
  static constexpr int kThreads = kPolicy.survey_threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr u32 kWarps = kThreads / kWarpSize;

  // Not used. A multiprocessor must be idle to change how much of its cache is shared memory. With the select pass's
  // share here too, that pass's blocks spread over the device at once, and do not crowd where the survey ends first.
  struct Storage {
    char unused[kPolicy.shared_bytes(Job::kTraits) / (kPolicy.threads / kThreads)];
  };

  using Keys = SegmentKeys<Job>;

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) {
    const select::Tables& tables = job.params.select;
    const u32 tasks = Job::Segments::kAreRows ? u32(job.args().segments.count) * tables.tasks_per_row
                                              : u32(lesser(tables.counters->tasks, tables.entry_of_task.room));
#pragma unroll 1
    for (u32 task = simt::block_index() * kWarps + simt::warp_index(); task < tasks;
         task += simt::block_count() * kWarps) {
      if constexpr (Job::Segments::kAreRows) {
        const select::BlockEntry entry = select::entry_of_row(job, read_segment(job, task / tables.tasks_per_row));
        if (entry.first_minimum != select::kNotSurveyed) survey(job, entry, task);
      } else {
        const u32 index = tables.entry_of_task.elements[task];
        if (index != select::kNoEntry) survey(job, tables.for_blocks.elements[index], task);
      }
    }
  }

 private:
  static SEGSORT_DEVICE void survey(const Job& job, select::BlockEntry entry, u32 task) {
    const select::Tables& tables = job.params.select;
    const Keys keys(job, {entry.segment, entry.begin, entry.length});
    const select::Division division = select::division_of(job, entry.length);
    const int task_bits = division.task_bits - Keys::kItemBits;
    const i64 first = i64(task - entry.first_task) << task_bits;
    const Stretch stretch{first, int(clamp<i64>(keys.packets() - first, 0, 1 << task_bits)),
                          division.group_bits - Keys::kItemBits};
    auto* minima = static_cast<typename Keys::Key*>(tables.minima.elements) + entry.first_minimum;
    const Team team = Team::of_warp();
    const int nulls = MinimaFinder(keys, stretch, simt::global(minima + (first >> stretch.group_bits))).run(team);
    if constexpr (Job::Order::Nulls::kExist) {
      const u32 in_task = simt::warp_sum(nulls);
      if (team.lane == 0) tables.nulls_of_task[task] = in_task;
    }
  }
};

}  // namespace segsort::survey
