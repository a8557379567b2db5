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
  PhaseStorage phases;
};

enum Step { kCut, kCount, kScatter, kSteps };

// Where there is a filter, that was level 0.
constexpr int kFirstLevel = kFilters ? 1 : 0;

SEGSORT_DEVICE void partition(const Params& params) {
  Counters& counters = *simt::global(params.tables.counters);
  if (counters.long_items == 0) return;
  auto& storage = shared_storage<PartitionStorage>();
  const auto open = [&](int round, int step) {
    const int level = kFirstLevel + round;
    if (step != kCut) return counters.levels[level & 1].chunks;
    counters.levels[(level + 1) & 1] = {};
    return counters.levels[level & 1].ranges;
  };
  const auto run = [&](const Team& team, int round, int step, u64 index) {
    const int level = kFirstLevel + round;
    if (step == kCut) cut_range(params, team, storage.cut, level, u32(index));
    if (step == kCount) count_chunk(params, team, storage.count, level, index);
    if (step == kScatter) scatter_chunk(params, storage.phases.mailboxes, storage.scatter, level, index);
  };
  run_phases<kSteps>(counters.partition_schedule, storage.phases, open, run);
}

}  // namespace segsort

SEGSORT_KERNEL(partition)
