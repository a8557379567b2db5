// Lists a long segment for the tally.
#pragma once

#include "grid/chunks.cuh"
#include "grid/count_tree.cuh"
#include "passes/tally/tables.h"

namespace segsort::tally {

// passes/plan/kernel.cuh says what an intake is. `Otherwise` takes the segments of a dispatch that is not tallied.
template <class Otherwise>
struct Intake {
  static constexpr bool kListsPiecesFromSpare = false;
  static constexpr bool kListsPiecesToSpare = false;

  template <class Job>
  static SEGSORT_DEVICE void add(const Job& job, int lane, const Part& part, Place place, bool has_part) {
    const Tables& tables = job.params.tally;
    if constexpr (!Job::kTraits.refills()) {
      if (!tables.active) return Otherwise::add(job, lane, part, place, has_part);
    }
    const u32 own = has_part ? u32(simt::atomic_add(&tables.counters->tallies, u64{1})) : 0;
    const Chunks chunks = has_part ? number_chunks(part.length, tables.chunk_bits, &tables.counters->chunks) : Chunks{};
    if (has_part) tables.tallies[own] = {part.begin, part.length, chunks};
    for_each_lane_where(has_part, [&](int owner) {
      const u64 index = broadcast(own, owner);
      list_chunks(Team::of_warp(), tables.tally_of_chunk, broadcast(chunks, owner), u32(index));
      if constexpr (Job::kTraits.refills())
        zero_counts(Team::of_warp(), tables.sums + index * kByteDigits, kByteDigits);
    });
  }
};

}  // namespace segsort::tally
