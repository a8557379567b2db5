// Copies the items outside every segment to the output, before any is sorted.
//
// With offsets, walk from item 0 through the segments, in their order, to the end. That passes every item: in a
// segment, or in a step forward from one to the next, which is a gap. If segments are out of order, such gaps also
// cover items of segments. To copy those does no harm, since the sort writes them again, and hulls keep it to one copy
// of each.
#pragma once

#include "grid/indices.cuh"
#include "io/mover.cuh"
#include "io/segments.cuh"
#include "passes/gaps/tables.h"

namespace segsort::gaps {

template <class Job>
struct Kernel {
  static constexpr GapsPolicy kPolicy = Job::kPolicy.gaps;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;

  using Storage = Team::Storage<kThreads>;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    if constexpr (Job::Segments::kAreRows) {
      copy_ends_of_rows(job);
    } else {
      copy_between_segments(job, Team::of_block(&storage));
    }
  }

 private:
  static constexpr Hull kNothing{kMostItems, 0};

  // A thread has a few items of a row in flight, which lie as far apart as the row has threads.
  static SEGSORT_DEVICE void copy_ends_of_rows(const Job& job) {
    constexpr int kAtOnce = kPolicy.items_of_row_at_once;
    const auto sink = job.sink(kOutput);
    const i64 length = job.args().segments.longest;
    const i64 threads = ceil_div<i64>(length, kAtOnce);
    for_each_index<kThreads>(job.args().segments.count * threads, [&](i64 index) {
      const i64 row = index / threads;
      const GivenSegment given = job.segments()[row];
      const i64 first_in_gap = given.faults == 0 ? i64(given.length) : 0;
      MoveFrom<i64> moves[kAtOnce];
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const i64 item = index + (i - row) * threads;
        moves[i] = {first_in_gap <= item && item < length, item, row * length + item};
      }
      const auto source = job.input_of({row});
      const auto move_by = [&](const auto& mover) { mover.move({row * length}, moves); };
      for_each_mover_of_keys(source, sink, move_by);
      if constexpr (Job::Source::Values::kIsPositions) {
        for (const auto& move : moves) write_no_position(job, move.to, move.happens);
      } else if constexpr (Job::Source::kHasValues) {
        move_by(Mover(source.values(), sink.values()));
      }
    });
  }

  static SEGSORT_DEVICE void write_no_position(const Job& job, i64 item, bool happens = true) {
    store_cell_if(happens, job.sink(kOutput).values() + item, ~Cell<typename Job::Value>{0});
  }

  static SEGSORT_DEVICE void copy_between_segments(const Job& job, const Team& team) {
    const Tables& tables = job.params.gaps;
    if (tables.step == Step::kFind) {
      for (u32 index = simt::block_index(); index < u32(tables.hull_count); index += simt::block_count())
        find(job, team, index);
      return;
    }
    const Hull all{0, tables.items};
    const Hull wanted = tables.step == Step::kCopyAll ? all : in_hulls(tables, team, all);
#pragma unroll 1
    for (i64 first = wanted.begin + i64{simt::block_index()} * kPolicy.chunk; first < wanted.end;
         first += i64{simt::block_count()} * kPolicy.chunk) {
      const Hull chunk{first, lesser(first + kPolicy.chunk, wanted.end)};
      simt::trace(tables.step == Step::kCopyAll ? Path::kGapsAllItems : Path::kGapsHulls);
      copy(job, team, tables.step == Step::kCopyAll ? chunk : in_hulls(tables, team, chunk));
    }
  }

  // Of a segment. One that is faulty or empty is a mere point on the walk.
  static SEGSORT_DEVICE Hull items_of(const Job& job, i64 index) {
    const i64 items = job.params.gaps.items;
    if (index < 0 || index >= job.args().segments.count) return index < 0 ? Hull{0, 0} : Hull{items, items};
    const GivenSegment given = job.segments()[index];
    const i64 begin = i64(lesser(given.begin, u64(items)));
    return {begin, begin + (given.faults == 0 ? i64(given.length) : 0)};
  }

  // Copies those of a hull's gaps that are short and far apart, and leaves the others to the whole device.
  static SEGSORT_DEVICE void find(const Job& job, const Team& team, u32 hull_index) {
    const i64 gaps = job.args().segments.count + 1;
    const i64 per_hull = ceil_div<i64>(gaps, job.params.gaps.hull_count);
    const i64 end = lesser((hull_index + 1) * per_hull, gaps);
    Hull hull = kNothing;
#pragma unroll 1
    for (i64 first = hull_index * per_hull + team.warp * kWarpSize; first < end; first += kThreads) {
      const i64 index = lesser(first + team.lane, end - 1);
      const Hull next = items_of(job, index);
      const Hull gap{items_of(job, index - 1).end, next.begin};
      const bool is_gap = first + team.lane < end && gap.begin < gap.end;
      const int count = simt::popcount(simt::ballot(is_gap));
      if (count == 0) continue;
      const u32 in_segments = simt::warp_sum(u32(lesser<i64>(next.end - next.begin, kPolicy.chunk)));
      const bool are_far_apart = u32(count * kPolicy.items_per_short_gap) <= in_segments;
      const bool is_short = are_far_apart && gap.end - gap.begin <= kPolicy.longest_short_gap;
      if (is_gap && !is_short) hull = joined(hull, gap);
      for_each_lane_where(is_gap && is_short, [&](int owner) {
        simt::trace(Path::kGapsShort);
        copy(job, Team::of_warp(), broadcast(gap, owner));
      });
    }
    hull = of_team(team, hull);
    if (team.thread() == 0) job.params.gaps.hulls[hull_index] = hull;
  }

  // The hull of what the hulls have in common with a range.
  static SEGSORT_DEVICE Hull in_hulls(const Tables& tables, const Team& team, Hull range) {
    Hull found = kNothing;
#pragma unroll 1
    for (int i = team.thread(); i < tables.hull_count; i += kThreads) {
      const Hull hull = tables.hulls[i];
      const Hull common{greater(hull.begin, range.begin), lesser(hull.end, range.end)};
      if (common.begin < common.end) found = joined(found, common);
    }
    return of_team(team, found);
  }

  static SEGSORT_DEVICE Hull joined(Hull a, Hull b) { return {lesser(a.begin, b.begin), greater(a.end, b.end)}; }

  static SEGSORT_DEVICE Hull of_team(const Team& team, Hull hull) {
    const Bounds<u64> bounds = team.combine(Bounds<u64>{u64(hull.begin), u64(hull.end)});
    team.sync();  // before the mailboxes are written again
    return {i64(bounds.low), i64(bounds.high)};
  }

  // No more than a chunk. Positions there are -1.
  static SEGSORT_DEVICE void copy(const Job& job, const Team& team, Hull range) {
    if (range.begin >= range.end) return;
    const int count = int(range.end - range.begin);
    const auto source = job.source(kInput);
    const auto sink = job.sink(kOutput);
    const auto copy_by = [&](const auto& mover) {
      mover.template gather<Job::kPolicy.gathered_bytes_in_flight>(team, {range.begin}, range.begin, count,
                                                                   [](int i) { return i; });
    };
    for_each_mover_of_keys(source, sink, copy_by);
    if constexpr (Job::Source::Values::kIsPositions) {
#pragma unroll 1
      for (int i = team.thread(); i < count; i += team.threads()) write_no_position(job, range.begin + i);
    } else if constexpr (Job::Source::kHasValues) {
      copy_by(Mover(source.values(), sink.values()));
    }
  }
};

}  // namespace segsort::gaps
