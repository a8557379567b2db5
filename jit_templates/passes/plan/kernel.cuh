// The planner: one pass over the segments, a batch for each warp. It sorts the short ones on the spot, since a list
// entry would cost them as much traffic as their keys. It lists those that fit on chip as pieces, and hands the rest to
// the select pass or to Job::LongSegments, the intake of whichever pass takes them. Such an intake has:
//   add(job, lane, part, place, has_part)  for a warp, with a part in some lanes
//   kListsPiecesFromSpare, ...ToSpare      whether pieces may come from or go to the spare copy
// The filter's takes whole segments, by add_segments().
#pragma once

#include "io/faults.cuh"
#include "passes/clear/zero.cuh"
#include "passes/pieces/intake.cuh"
#include "passes/plan/short_segments.cuh"
#include "passes/plan/tables.h"
#include "passes/select/intake.cuh"

namespace segsort::plan {

template <class Job>
struct Planner {
  static constexpr PlanPolicy kPolicy = Job::kPolicy.plan;
  static constexpr int kThreads = kPolicy.tile.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kWarps = kThreads / kWarpSize;

  using Storage = typename ShortSegments<Job>::Storage[kWarps];

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.plan;
    // With few segments, a block of its own lists them all. It can zero the counters first, which saves a launch.
    const u32 listers = tables.lone_lister ? 1 : 0;
    const bool lists_alone = simt::block_index() < listers;
    if (lists_alone) {
      simt::trace(Path::kPlanLoneLister);
      clear::zero_counters<kThreads>(job.params.clear);
      sync_block<kThreads>();
    }
    const u32 block = lists_alone ? 0 : simt::block_index() - listers;
    const u32 blocks = lists_alone ? 1 : simt::block_count() - listers;
    const int batch = lists_alone ? kWarpSize : tables.segments_per_warp;
    if (!lists_alone && batch == kWarpSize) simt::trace(Path::kPlanFullBatches);
    Batches::of_warp<kThreads>(batch, block, blocks).for_each(job, [&](i64 first, Segment segment) {
      const int lane = lane_index();
      const bool is_listed = segment.length > classes(job).picked;
      if ((lists_alone || listers == 0) && simt::ballot(is_listed) != 0)
        list(job, lane, is_listed ? segment : Segment{});
      if (segment.length > classes(job).binned) segment.length = 0;
      if (!lists_alone) ShortSegments<Job>(job, segment, first).sort(storage);
    });
  }

 private:
  static SEGSORT_DEVICE LengthClasses classes(const Job& job) {
    if (Job::kTraits.may_select()) return job.params.classes;
    const int pieced = Job::kPolicy.long_pieces.exist() ? job.params.classes.pieced : Job::kPolicy.pieces.longest();
    return {kPolicy.longest(), kPolicy.longest(), kPolicy.longest(), pieced, false};
  }

  // Lists each lane's segment, unless it is empty.
  static SEGSORT_DEVICE void list(const Job& job, int lane, Segment segment) {
    using Piece = pieces::Piece<Job>;
    const bool is_long = segment.length > classes(job).pieced;
    if (!Job::Segments::kAreRows && classes(job).selects) {
      select::Intake(job).add(lane, is_long ? segment : Segment{});
    } else if constexpr (Job::kTraits.filters()) {
      Job::LongSegments::add_segments(job, lane, segment, is_long && admit(job, segment.length));
    } else {
      Job::LongSegments::add(job, lane, part_of(job, segment), kInput, is_long && admit(job, segment.length));
    }
    pieces::Lists(job).add(lane, is_long ? Piece() : Piece::whole(segment));
  }

  // The tables for long segments are sized for num_items items in all, which only faulty offsets exceed.
  static SEGSORT_DEVICE bool admit(const Job& job, i64 length) {
    u64* admitted = &job.params.plan.counters->long_items;
    const u64 room = job.args().num_items - length;
    // The first look keeps the sum from growing without bound.
    return simt::load_relaxed(admitted) <= room && simt::atomic_add(admitted, u64(length)) <= room;
  }
};

template <class Job, bool kDescending>
struct JobInDirection : Job {
  using Order = typename Job::template OrderInDirection<kDescending>;

  SEGSORT_DEVICE Order order() const { return {Job::args()}; }
};

// Short segments of f32 that tie take a tenth longer if each key's encoding reads the direction.
template <class Job>
struct Kernel : Planner<Job> {
  using typename Planner<Job>::Storage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    if constexpr (Job::kReadsDirectionOfF32) {
      job.order().encoding().is_descending() ? run_in<true>(job, storage) : run_in<false>(job, storage);
    } else {
      Planner<Job>::run(job, storage);
    }
  }

 private:
  template <bool kDescending, class Fixed = Planner<JobInDirection<Job, kDescending>>>
  static SEGSORT_DEVICE void run_in(const Job& job, Storage& storage) {
    Fixed::run({job}, reinterpret_cast<typename Fixed::Storage&>(storage));
  }
};

}  // namespace segsort::plan
