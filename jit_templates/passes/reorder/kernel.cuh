// Top-k by position, where selection does not serve. The passes before this one have written only the positions of the
// best items, in order. Those are marked in a bitmap, and then each item's place is the count of the marks before it.
#pragma once

#include "grid/indices.cuh"
#include "io/mover.cuh"
#include "io/segments.cuh"
#include "passes/reorder/tables.h"

namespace segsort::reorder {

template <class Job>
struct Kernel {
  static constexpr ReorderPolicy kPolicy = Job::kPolicy.reorder;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kBlockElements = kThreads * kPolicy.counts_per_thread;

  using Storage = Team::Storage<kThreads>;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.reorder;
    switch (tables.step) {
      case Step::kClear:
        return for_each_index<kThreads>(tables.levels[0].count, [&](i64 word) { tables.marks[word] = 0; });
      case Step::kMark:
        return for_each_kept(job, [&](const Segment& /*segment*/, i64 item) {
          simt::atomic_or(tables.marks + item / 32, 1U << item % 32);
        });
      case Step::kSum:
        return sum_level(tables, Team::of_block(&storage));
      case Step::kMove:
        return for_each_kept(job, [&](const Segment& segment, i64 item) { move(job, segment, item); });
    }
  }

 private:
  // Segments that overlap may have left anything in `ranked`.
  template <class Visit>
  static SEGSORT_DEVICE void for_each_kept(const Job& job, Visit visit) {
    const i64 k = job.args().top_k.k;
    for_each_index<kThreads>(job.args().segments.count * k, [&](i64 output) {
      const Segment segment = read_segment(job, output / k);
      if (output % k >= segment.kept) return;
      const i64 item = job.params.reorder.ranked[output];
      if (u64(item) - u64(segment.begin) < u64(segment.length)) visit(segment, item);
    });
  }

  // The level below has left its blocks' totals in this one.
  static SEGSORT_DEVICE void sum_level(const Tables& tables, const Team& team) {
    const Level& level = tables.levels[tables.level];
    if (tables.level > 0) simt::trace(Path::kReorderUpperLevel);
    for (i64 block = simt::block_index(); block * kBlockElements < level.count; block += simt::block_count()) {
      const i64 first = block * kBlockElements + team.thread() * kPolicy.counts_per_thread;
      const i64 end = lesser<i64>(first + kPolicy.counts_per_thread, level.count);
      const auto count_at = [&](i64 i) {
        return tables.level == 0 ? u64(simt::popcount(tables.marks[i])) : level.sums[i];
      };
      u64 own = 0;
      for (i64 i = first; i < end; ++i) own += count_at(i);
      Sums<u64> sums = team.sums(own);
      for (i64 i = first; i < end; ++i) {
        const u64 count = count_at(i);
        level.sums[i] = sums.before;
        sums.before += count;
      }
      if (team.thread() == 0 && tables.level + 1 < tables.level_count)
        tables.levels[tables.level + 1].sums[block] = sums.total;
      team.sync();
    }
  }

  static SEGSORT_DEVICE u64 marks_before(const Tables& tables, i64 item) {
    u64 element = u64(item) / 32;
    u64 marks = simt::popcount(tables.marks[element] & low_bits(int(item % 32)));
    for (int level = 0; level < tables.level_count; ++level, element /= kBlockElements)
      marks += tables.levels[level].sums[element];
    return marks;
  }

  static SEGSORT_DEVICE void move(const Job& job, const Segment& segment, i64 item) {
    simt::trace(Path::kReorderMoved);
    const u64 place = marks_before(job.params.reorder, item) - marks_before(job.params.reorder, segment.begin);
    if (place >= u64(segment.kept)) return;
    const i64 target = job.window().target(segment.index, segment.begin) + i64(place);
    const auto source = job.input_of(segment);
    move_items(source, job.sink(kOutput), {item, item - segment.begin}, {{true, 0, target}});
    if constexpr (Job::Order::Nulls::kExist)
      job.sink(kOutput).validity().write_bits(target, 1, 1 ^ source.validity().template null_bits<1>(item, 1));
  }
};

}  // namespace segsort::reorder
