// Readies long segments for their sort, with the whole GPU. It sets their nulls apart, and for top-k passes on only the
// keys up to a sampled threshold. That takes one read of the keys; a segment whose threshold missed gets another round.
#pragma once

#include "grid/phases.cuh"
#include "passes/filter/collect.cuh"
#include "passes/filter/guess.cuh"
#include "passes/filter/mark.cuh"

namespace segsort::filter {

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.filter.threads;
  static constexpr int kResidentThreads = Job::kPolicy.filter.resident_threads;

  // The filter streams keys through registers, so it has no tile.
  struct Storage {
    union {
      typename Guess<Job>::Storage guess;
      typename Collect<Job>::Storage collect;
    };
    PhaseStorage<kThreads> phases;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    enum Step { kGuess, kMark, kCollect, kSteps };
    Counters& counters = *simt::global(job.params.filter.counters);
    if (counters.sieves == 0) return;
    const auto open = [&](int /*round*/, int step) -> u64 {
      return step != kGuess ? counters.chunks : counters.settled < counters.sieves ? counters.sieves : 0;
    };
    const auto run_task = [&](const Team& team, int round, int step, u64 task) {
      if (step == kGuess) return Guess<Job>::run(job, team, storage.guess, round, u32(task));
      if (step == kMark) return mark_chunk(job, team, task);
      Collect<Job>::run(job, team, storage.collect, task);
    };
    run_phases<kSteps>(counters.phases, storage.phases, counters.sieves, open, run_task);
  }
};

}  // namespace segsort::filter
