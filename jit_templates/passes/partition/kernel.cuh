// Splits long segments, stably and with the whole GPU, until every part fits on chip. Each level cuts its ranges into
// up to 256 buckets by sampled splitters. One launch runs all levels, however many the keys need.
#pragma once

#include "grid/phases.cuh"
#include "passes/partition/count.cuh"
#include "passes/partition/cut.cuh"
#include "passes/partition/scatter.cuh"
#include "passes/partition/tally.cuh"

namespace segsort::partition {

template <class Job>
struct Kernel {
  static constexpr PartitionPolicy kPolicy = Job::kPolicy.partition;
  static constexpr int kThreads = kPolicy.tile.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;

  struct Storage {
    union {
      typename Cut<Job>::Storage cut;
      typename Count<Job>::Storage count;
      typename Scatter<Job>::Storage scatter;
      typename Tally<Job>::Storage tally;
    };
    PhaseStorage<kThreads> phases;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    if (job.params.plan.counters->long_items == 0) return;
    Counters& counters = *simt::global(job.params.partition.counters);
    const auto open = [&](int level, int step) {
      const Level& totals = counters.levels[level & 1];
      if (step == kCount) return u64{ceil_div(u32(totals.chunks), chunks_per_count(totals))};
      if (step == kScatter) return totals.chunks;
      counters.levels[(level + 1) & 1] = {};
      return totals.ranges + ceil_div(totals.counts, kCountsPerTask);
    };
    const auto run_task = [&](const Team& team, int level, int step, u64 task) {
      if (step == kCut) return cut_or_zero({job, level}, team, storage, task);
      if (step == kCount) return count_chunks({job, level}, storage, u32(task));
      scatter_or_write({job, level}, team, storage, task);
    };
    run_phases<kSteps>(counters.phases, storage.phases, open, run_task);
  }

 private:
  enum Step { kCut, kCount, kScatter, kSteps };
  static constexpr u64 kCountsPerTask = kPolicy.counts_zeroed_per_task;

  // The cuts come first, and meanwhile other blocks zero the counts.
  static SEGSORT_DEVICE void cut_or_zero(const LevelView<Job>& level, const Team& team, Storage& storage, u64 task) {
    const Level& totals = level.totals();
    if (task < totals.ranges) return Cut<Job>::run(level, team, storage.cut, u32(task));
    const u64 first = (task - totals.ranges) * kCountsPerTask;
    zero_counts(team, simt::global(level.tables().counts) + first, int(lesser(totals.counts - first, kCountsPerTask)));
  }

  static SEGSORT_DEVICE u32 chunks_per_count(const Level& totals) {
    return clamp<u32>(u32(totals.chunks) / (kPolicy.count_tasks_per_block * simt::block_count()), 1,
                      kPolicy.most_chunks_per_count);
  }

  static SEGSORT_DEVICE void count_chunks(const LevelView<Job>& level, Storage& storage, u32 task) {
    const Level& totals = level.totals();
    u32 number = task * chunks_per_count(totals);
    int left = int(lesser(chunks_per_count(totals), u32(totals.chunks) - number));
    for (bool continues = false; simt::uniform(left) > 0; --left, ++number) {
      const Team team = Team::of_block(&storage.phases.team);
      const auto chunk = level.chunk(number);
      const bool goes_on = simt::uniform(left > 1 && chunk.index + 1 < chunk.array.chunks.count ? 1 : 0) != 0;
      if (level.tallies(chunk.array)) {
        Tally<Job>::count(level, team, storage.tally, chunk);
      } else {
        Count<Job>::run(level, team, storage.count, chunk, continues);
      }
      if (!goes_on) sync_block<kThreads>();
      continues = goes_on;
    }
  }

  static SEGSORT_DEVICE void scatter_or_write(const LevelView<Job>& level, const Team& team, Storage& storage,
                                              u64 task) {
    const auto chunk = level.chunk(task);
    if (level.tallies(chunk.array)) return Tally<Job>::write(level, team, storage.tally, chunk);
    Scatter<Job>::run(level, storage.phases.team, storage.scatter, chunk);
  }
};

}  // namespace segsort::partition
