// Reads the sorted copy once, a tile for each block at a time, and writes ranks or unique keys.
#pragma once

#include "passes/pieces/intake.cuh"
#include "passes/ties/ranks.cuh"
#include "passes/ties/unique.cuh"

namespace segsort::ties {

template <class Job>
struct Kernel {
  using Write = Choose<Job::kTraits.gives_unique(), WriteUnique<Job>, WriteRanks<Job>>;
  static constexpr int kThreads = Job::kPolicy.answer.threads;
  static constexpr int kResidentThreads = Job::kPolicy.answer.resident_threads;

  struct Storage {
    typename Write::Storage write;
    Team::Storage<kThreads> team;
    i64 ticket;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const pack::Packed<Job> packed(job);
    if constexpr (!Job::kTraits.gives_unique()) {
      // Segments that were ranked on chip are not packed. If they overlapped, they may have crowded out others' pieces.
      if (!packed.may_have_items() || (Job::kTraits.ranks_on_chip() && pieces::Lists(job).overflowed())) return;
    } else {
      if (job.params.ties.completes) {
        if (!Job::Segments::kHaveOneLength) Write::template write_offsets_of_empty<kThreads>(job);
        return Write::template fill<kThreads>(job);
      }
      if (packed.tiles() == 0) return Write::template write_nothing<kThreads>(job);
    }
    Chain(job.params.pack.chain)
        .for_each_link(Team::of_block<kThreads>(), storage.ticket, packed.tiles(), [&](i64 tile) {
          Write::run(job, Team::of_block(&storage.team), {packed, tile}, storage.write);
        });
  }
};

}  // namespace segsort::ties
