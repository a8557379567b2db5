// Sums the segments' lengths, and finds the segments of each tile of the line that they make.
#pragma once

#include "grid/indices.cuh"
#include "grid/running_sums.cuh"
#include "passes/pack/packed.cuh"

namespace segsort::pack {

template <class Job>
struct Kernel {
  static constexpr AnswerPolicy kPolicy = Job::kPolicy.answer;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;

  using Starts = RunningSums<kThreads, kPolicy.segments_per_thread>;
  using Storage = typename Starts::Storage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.pack;
    const i64 segments = job.args().segments.count;
    const bool has_items = Packed(job).may_have_items();
    if (tables.step == Step::kSumLengths) {
      if (!has_items) return;
      return Starts::write(storage, Chain(tables.chain), segments, tables.starts, [&](i64 segment) {
        const i64 length = read_segment(job, segment).length;
        return length > tables.skipped ? length : 0;
      });
    }
    const i64 links = tables.step == Step::kClear ? segments / kPolicy.batch_segments() + 1 : tables.tiles;
    for_each_index<kThreads>(1 + links, [&](i64 i) {
      tables.chain[i] = 0;
      for (const place::Lists& lists : job.params.place.lists) {
        if (i < lists.stretches) lists.counts[i] = 0;  // there are fewer of those than tiles
      }
      if (tables.step == Step::kFindTiles && has_items && !Job::Segments::kHaveOneLength) find_first_segment(job, i);
    });
  }

 private:
  static SEGSORT_DEVICE void find_first_segment(const Job& job, i64 tile) {
    const auto is_there = [&](i64 segment) { return Packed(job).start_of(segment) >= tile * kPolicy.tile_items(); };
    job.params.pack.first_segments[tile] = first_true<i64>(0, job.args().segments.count + 1, is_there);
  }
};

}  // namespace segsort::pack
