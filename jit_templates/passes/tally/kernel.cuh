// Sorts long segments whose keys have one or two bytes, by counting those.
#pragma once

#include "grid/phases.cuh"
#include "passes/tally/refill.cuh"
#include "passes/tally/scatter.cuh"

namespace segsort::tally {

template <class Job, class Way = Choose<Job::kTraits.refills(), Refill<Job>, Scatter<Job>>>
struct Kernel {
  static constexpr int kThreads = Way::kThreads;
  static constexpr int kResidentThreads = Job::kPolicy.tally.resident_threads;

  struct Storage {
    typename Way::Storage way;
    PhaseStorage<kThreads> phases;
  };

  // Each phase has a task for each chunk.
  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.tally;
    Counters& counters = *simt::global(tables.counters);
    if (counters.chunks == 0) return;
    const auto open = [&](int round, int /*phase*/) { return round == 0 ? counters.chunks : 0; };
    const auto run_task = [&](const Team& team, int /*round*/, int phase, u64 task) {
      Way::run(job, team, storage.way, phase, {tables.tallies, tables.tally_of_chunk, task});
    };
    run_phases<Way::kPhases>(counters.phases, storage.phases, counters.chunks, open, run_task);
  }
};

}  // namespace segsort::tally
