// Lists a long segment for the tally.
#pragma once

#include "grid/chunks.cuh"
#include "io/arguments.h"
#include "passes/tally/tables.h"

namespace segsort::tally {

// passes/plan/kernel.cuh says what an intake is.
struct Intake {
  static constexpr bool kListsPiecesFromSpare = false;
  static constexpr bool kListsPiecesToSpare = false;

  template <class Job>
  static SEGSORT_DEVICE void add(const Job& job, int lane, const Part& part, Place /*place*/, bool has_part) {
    const Tables& tables = job.params.tally;
    const int chunk_bits =
        chunk_bits_for(job.args().num_items, Job::kPolicy.chunks.most, Job::kPolicy.chunks.shortest_bits);
    const u32 own = has_part ? u32(simt::atomic_add(&tables.counters->tallies, u64{1})) : 0;
    const Chunks chunks = has_part ? number_chunks(part.length, chunk_bits, &tables.counters->chunks) : Chunks{};
    if (has_part) {
      tables.tallies[own].begin = part.begin;
      tables.tallies[own].items = part.length;
      tables.tallies[own].chunks = chunks;
    }
    for_each_lane_where(has_part, [&](int owner) {
      const u32 index = broadcast(own, owner);
      list_chunks(Team::of_warp(), tables.tally_of_chunk, broadcast(chunks, owner), index);
      for (int key = lane; key < kRadixKeys; key += kWarpSize) tables.tallies[index].counts[key] = 0;
    });
  }
};

}  // namespace segsort::tally
