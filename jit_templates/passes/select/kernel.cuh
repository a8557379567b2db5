// Top-k by selection, with a team for each segment. Segments with offsets come from two lists: first the long ones, for
// whole blocks, and then the others.
#pragma once

#include "io/faults.cuh"
#include "passes/select/selection.cuh"

namespace segsort::select {

template <class Job>
struct Kernel {
  static constexpr SelectPolicy kPolicy = Job::kPolicy.select;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kWarps = kThreads / kWarpSize;

  struct Storage {
    typename Selection<Job>::Storage selections;
    Team::Storage<kThreads> teams;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    Batches::of_warp<kThreads>(kWarpSize).report(job);
#pragma unroll 1
    for (bool by_blocks = !Job::Segments::kAreRows;; by_blocks = false) {
      const int warps = by_blocks ? kWarps : job.params.select.team_warps;
      const int first_warp = simt::warp_index() & -warps;
      const Team team = Team::of_warps(first_warp, warps, storage.teams);

      // Blocks are dealt a segment each before any gets a second. The two lists start from opposite ends of the grid.
      const u64 blocks = simt::block_count();
      const u64 block = by_blocks || Job::Segments::kAreRows ? simt::block_index() : blocks - 1 - simt::block_index();
      const int warp_bits = ceil_log2(warps);
#pragma unroll 1
      for (u64 index = block + (first_warp >> warp_bits) * blocks; index < count_of(job, by_blocks);
           index += blocks * (kWarps >> warp_bits)) {
        const BlockEntry entry = entry_of(job, by_blocks, index);
        if (entry.length > 0) Selection<Job>(job, team, storage.selections, first_warp, entry).run();
        team.sync();
      }
      if (!by_blocks) break;
      sync_block<kThreads>();
    }
  }

 private:
  static SEGSORT_DEVICE u64 count_of(const Job& job, bool by_blocks) {
    const Tables& tables = job.params.select;
    if (by_blocks) return tables.for_blocks.room == 0 ? 0 : lesser(tables.counters->for_blocks, tables.for_blocks.room);
    if (Job::Segments::kAreRows || tables.for_teams.room == 0) return job.args().segments.count;
    return lesser(tables.counters->for_teams, tables.for_teams.room);
  }

  static SEGSORT_DEVICE BlockEntry entry_of(const Job& job, bool by_blocks, u64 index) {
    const Tables& tables = job.params.select;
    if (Job::Segments::kAreRows) return entry_of_row(job, read_segment(job, i64(index)));
    if (by_blocks) return tables.for_blocks.elements[index];
    const bool is_listed = tables.for_teams.room > 0;
    const Segment segment = read_segment(job, is_listed ? tables.for_teams.elements[index] : i64(index));
    const bool has_block = !is_listed && segment.length > tables.longest_for_teams;
    return {segment.index, segment.begin, has_block ? 0 : segment.length, kNotSurveyed, 0};
  }
};

}  // namespace segsort::select
