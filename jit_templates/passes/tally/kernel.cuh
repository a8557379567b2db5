// Sorts long segments whose keys have one or two bytes, by counting those. In each step a block takes a chunk.
#pragma once

#include "passes/tally/refill.cuh"
#include "passes/tally/scatter.cuh"

namespace segsort::tally {

template <class Job, class Way = Choose<Job::kTraits.refills(), Refill<Job>, Scatter<Job>>>
struct Kernel {
  static constexpr int kThreads = Way::kThreads;
  static constexpr int kResidentThreads = Job::kPolicy.tally.resident_threads;

  struct Storage {
    typename Way::Storage way;
    Team::Storage<kThreads> team;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Step step = job.params.tally.step;
    if (step == Step::kWrite && !DigitsOf<Job>::may_write(job, Team::of_block(&storage.team))) return;
    const u32 chunks = Work<Job>::count(job);
#pragma unroll 1
    for (u32 number = simt::block_index(); number < chunks; number += simt::block_count()) {
      const Team team = Team::of_block(&storage.team);
      Way::run(job, team, storage.way, step, Work<Job>::numbered(job, number));
      team.sync();
    }
  }
};

}  // namespace segsort::tally
