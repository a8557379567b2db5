// Finds where each group starts among a row's sorted ids, and the ids that are too large.
#pragma once

#include "grid/indices.cuh"
#include "io/faults.cuh"
#include "thread/search.cuh"
#include "warp/search.cuh"

namespace segsort::groups {

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.answer.threads;
  static constexpr int kResidentThreads = Job::kPolicy.answer.resident_threads;

  using Storage = NoStorage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) {
    const Tables& tables = job.params.groups;
    if (tables.step == Step::kClear) *tables.first_fault = {};
    if (tables.step == Step::kCheck) check(job);
    if (tables.step == Step::kFindOffsets) find_offsets(job);
  }

 private:
  static SEGSORT_DEVICE void check(const Job& job) {
    constexpr int kAtOnce = Job::kPolicy.answer.moves_in_flight;
    const i64 items = job.args().num_items;
    const i64 share = ceil_div<i64>(items, kAtOnce);
    u64 first = 0;
    for_each_index<kThreads>(share, [&](i64 index) {
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const i64 item = lesser(index + i * share, items - 1);
        const bool is_faulty = Job::Ids::at(job.args(), item) > job.args().top_k.k;
        first = greater(first, is_faulty ? bounds::FaultCode::of(true, item, kFaultIdOutOfRange).number : 0);
      }
    });
    if (first != 0) simt::atomic_max(&job.params.groups.first_fault->number, first);
  }

  // The last search in a row is for the faulty ids.
  static SEGSORT_DEVICE void find_offsets(const Job& job) {
    using Offset = typename Job::Result;
    const Tables& tables = job.params.groups;
    const Arguments& args = job.args();
    const i64 searches = args.top_k.k + 2;
    const int lane_bits = tables.searches_by_warps ? 5 : 0;
    for_each_index_in_warps<kThreads>(args.segments.count * searches << lane_bits, [&](i64 thread, bool exists) {
      const i64 row = exists ? (thread >> lane_bits) / searches : 0;
      const i64 group = exists ? (thread >> lane_bits) - row * searches : 0;
      const i64 length = args.segments.longest;
      const auto is_there = [&](i64 i) { return cell_of(job.source(kSpare).keys()[row * length + i]) >= group; };
      const i64 start = tables.searches_by_warps ? warp_first_true<i64>(lane_index(), 0, length, is_there)
                                                 : first_true<i64>(0, length, is_there);
      if (exists && group < tables.offsets_of_row && (!tables.searches_by_warps || lane_index() == 0))
        simt::global(static_cast<Offset*>(args.answer.offsets))[row * tables.offsets_of_row + group] = Offset(start);
      report_faulty_ids(args, group == searches - 1 && start < length, row);
    });
  }
};

}  // namespace segsort::groups
