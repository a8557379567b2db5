// Lists a long segment for the merge sort: its first runs as pieces, and its tiles for the rounds.
#pragma once

#include "passes/merge/tables.h"
#include "passes/pieces/intake.cuh"

namespace segsort::merge {

// Each round doubles the runs.
template <int kFirstRun>
SEGSORT_DEVICE int rounds_for(i64 length) {
  return length <= kFirstRun ? 0 : bit_width(u64(length - 1) / kFirstRun);
}

// Where runs must be, with this many rounds to go, to end in the output.
SEGSORT_DEVICE Place place_before(int rounds) {
  return rounds == 0 ? kOutput : rounds % 2 == 1 ? kSpare : kSecondSpare;
}

// passes/plan/kernel.cuh says what an intake is.
struct Intake {
  static constexpr bool kListsPiecesFromSpares = false;
  static constexpr bool kListsPiecesToSpares = true;

  static SEGSORT_DEVICE Place sorts_from(const auto& /*job*/) { return kInput; }

  template <class Job>
  static SEGSORT_DEVICE void add_segments(const Job& job, int lane, const Segment& segment, bool is_long) {
    for_each_lane_where(is_long, [&](int owner) {
      add_part(job, lane, {broadcast(segment.begin, owner), broadcast(segment.length, owner)});
    });
  }

  template <class Job>
  static SEGSORT_DEVICE void add_part(const Job& job, int lane, Part part) {
    using Lists = pieces::Lists<Job>;
    const Tables& tables = job.params.merge;
    const Lists lists(job);
    const int rounds = rounds_for<Lists::kLongest>(part.length);
    const i64 full_runs = part.length / Lists::kLongest;
    const i64 tiles = ceil_div<i64>(part.length, Job::kPolicy.merge.tile.slots());
    const auto run = [&](i64 i, i64 length) {
      return pieces::Piece<Job>::part({part.begin + i * Lists::kLongest, length}, Job::LongSegments::sorts_from(job),
                                      place_before(rounds));
    };
    u64 first_run = 0;
    u64 first_tile = 0;
    if (lane == 0) {
      first_run = lists.reserve(Lists::kWarps, full_runs);
      first_tile = simt::atomic_add(&tables.counters->tiles, u64(tiles));
      simt::atomic_or(&tables.counters->rounds, (1U << rounds) - 1);
    }
    first_run = broadcast(first_run, 0);
    first_tile = broadcast(first_tile, 0);
#pragma unroll 1
    for (i64 i = lane; i < tiles; i += kWarpSize) {
      tables.tiles[first_tile + i] = {part, u32(i)};
      if (i < full_runs) lists.store(Lists::kWarps, first_run + i, run(i, Lists::kLongest));
    }
    lists.add(lane, run(full_runs, lane == 0 ? part.length % Lists::kLongest : 0));
  }
};

}  // namespace segsort::merge
