// In a small dispatch the sort of long segments would be all latency. There a long segment is cut into runs, which are
// sorted as pieces and then ranked against each other in the same launch.
#pragma once

#include "passes/pieces/intake.cuh"
#include "passes/rank_runs/runs.cuh"
#include "passes/rank_runs/tables.h"

namespace segsort::rank_runs {

// passes/plan/kernel.cuh says what an intake is. `Otherwise` takes the segments of a large dispatch.
template <class Otherwise>
struct Intake {
  static constexpr bool kListsPiecesFromSpare = Otherwise::kListsPiecesFromSpare;
  static constexpr bool kListsPiecesToSpare = true;

  template <class Job>
  static SEGSORT_DEVICE void add(const Job& job, int lane, const Part& part, Place place, bool has_part) {
    if (!job.params.rank_runs.active) return Otherwise::add(job, lane, part, place, has_part);
    for_each_lane_where(has_part, [&](int owner) { add_runs(job, lane, broadcast(part, owner)); });
  }

 private:
  // For a whole warp, with the same segment in all lanes. Each lane takes a run.
  template <class Job>
  static SEGSORT_DEVICE void add_runs(const Job& job, int lane, const Part& segment) {
    const i64 begin = segment.begin;
    const u32 length = u32(segment.length);
    static_assert(Job::kPolicy.rank_runs.most_runs <= kWarpSize);
    const Tables& tables = job.params.rank_runs;
    const Runs<Job::kPolicy.pieces.longest()> runs(length);
    const u32 tiles_per_run = ceil_div<u32>(runs.longest(), Job::kPolicy.pieces.tile.threads);
    const u64 first_tile =
        lane == 0 ? simt::atomic_add(&tables.counters->listed, u64{runs.count() * tiles_per_run}) : 0;
    pieces::Lists(job).add(lane,
                           pieces::Piece<Job>::part({begin + runs.begin(lane), runs.length(lane)}, kInput, kSpare));
    RunTile* listed = tables.tiles + broadcast(first_tile, 0) + lane;
#pragma unroll 1
    for (u32 i = 0; i < tiles_per_run && u32(lane) < runs.count(); ++i)
      listed[i * runs.count()] = {begin, segment.target, length, u32(segment.kept), u32(lane), i};
  }
};

}  // namespace segsort::rank_runs
