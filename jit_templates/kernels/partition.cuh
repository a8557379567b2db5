// Splits long segments, stably and with the whole GPU, until every part fits on chip. Each level cuts its ranges into
// up to 256 ways by sampled splitters. One launch runs all levels, however many the keys need.
#pragma once

#include "partition/count.cuh"
#include "partition/cut.cuh"
#include "partition/scatter.cuh"
#include "partition/schedule.cuh"

namespace segsort {

struct PartitionStorage {
  union {
    CutStorage cut;
    CountStorage count;
    ScatterStorage scatter;
  };
  Mailbox mailboxes[kBlock.threads / kWarpSize];
  Scheduler scheduler;
  Task task;
};

// Phase 0 only opens phase 1. From there on, each level has three.
enum Step { kCut, kCount, kScatter, kSteps };
SEGSORT_DEVICE int level_of(u64 phase) { return int(phase - 1) / kSteps; }
SEGSORT_DEVICE int step_of(u64 phase) { return int(phase - 1) % kSteps; }

SEGSORT_DEVICE u64 open_phase(Counters& counters, u64 phase) {
  const int level = level_of(phase);
  if (step_of(phase) != kCut) return counters.levels[level & 1].chunks;
  counters.levels[(level + 1) & 1] = {};
  return counters.levels[level & 1].ranges;
}

SEGSORT_DEVICE void partition(const Params& params) {
  Counters& counters = *simt::global(params.tables.counters);
  if (counters.long_items == 0) return;
  auto& storage = shared_storage<PartitionStorage>();
  if (simt::thread_index() == 0) storage.scheduler.start();

  for (;;) {
    const Team team = Team::of_block(storage.mailboxes);
    if (team.thread() == 0) {
      storage.task = storage.scheduler.next(counters.schedule, [&](u64 phase) { return open_phase(counters, phase); });
    }
    team.sync();
    const Task task = storage.task;
    if (task.phase == kNoMorePhases) return;
    const int level = level_of(task.phase);
    const int step = task.phase == 0 ? kSteps : step_of(task.phase);
    if (step == kCut) cut_range(params, team, storage.cut, level, u32(task.index));
    if (step == kCount) count_chunk(params, team, storage.count, level, task.index);
    if (step == kScatter) scatter_chunk(params, storage.mailboxes, storage.scatter, level, task.index);
    team.sync();
  }
}

}  // namespace segsort

SEGSORT_KERNEL(partition)
