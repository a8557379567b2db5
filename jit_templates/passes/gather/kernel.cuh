// Columns that cannot be split from their joined keys are sorted as positions. This then moves each column, its nulls
// and the values.
#pragma once

#include "grid/indices.cuh"
#include "io/mover.cuh"
#include "io/validity.cuh"
#include "passes/pack/packed.cuh"

namespace segsort::gather {

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.answer.threads;
  static constexpr int kResidentThreads = Job::kPolicy.answer.resident_threads;

  using Storage = NoStorage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) {
    if constexpr (Job::Window::kMayDrop) {
      gather_first_k(job);
    } else if (job.params.gather.items_with_gaps > 0) {
      copy_gaps(job);
    } else {
      gather_all(job);
    }
  }

 private:
  static constexpr bool kValuesArePositions = Job::Source::Values::kIsPositions;

  static SEGSORT_DEVICE void gather_all(const Job& job) {
    const pack::Packed<Job> packed(job);
    for (i64 number = simt::block_index(); number < packed.tiles(); number += simt::block_count()) {
      const pack::Tile<Job> tile{packed, number};
      tile.for_each(Team::of_block<kThreads>(), [&](Slot slot, const pack::Item& item) {
        move(job, slot < tile.length, item.segment, item.index(), item.index());
      });
    }
  }

  // Several rounds are whole sorts, which leave the positions in their segments' places.
  static SEGSORT_DEVICE void gather_first_k(const Job& job) {
    const i64 k = job.args().top_k.k;
    for_each_index_in_warps<kThreads>(job.args().segments.count * k, [&](i64 output, bool exists) {
      const Segment segment = exists ? read_segment(job, output / k) : Segment{};
      const i64 rank = output % k;
      const bool is_kept = rank < segment.kept;
      move(job, is_kept, segment, Job::kTraits.rounds > 1 ? segment.begin + rank : output, output);
      if (!exists || is_kept || !job.params.gather.fills) return;
      write_unused(job, output, [](auto column) { return column.fill(); });
      job.write_unused_value(output);
    });
  }

  // All items are copied, unless the segments cover them. The next launch writes those of segments again.
  static SEGSORT_DEVICE void copy_gaps(const Job& job) {
    const i64 items = job.params.gather.items_with_gaps;
    for_each_index<kThreads>(pack::Packed<Job>(job).items() == items ? 0 : items, [&](i64 item) {
      simt::trace(Path::kGatherGaps);
      write_unused(job, item, [&](auto column) { return column[item]; });
      if constexpr (!kValuesArePositions) move_value(job, {.index = job.segments().row_of(item)}, item, item);
    });
  }

  // For a whole warp. `sorted` is the index of the item's position, which overlapping segments may have spoilt.
  static SEGSORT_DEVICE void move(const Job& job, bool exists, const Segment& segment, i64 sorted, i64 target) {
    using Position = typename Job::Position;
    const auto* positions = simt::global(static_cast<const Position*>(job.args().values[kSpare]));
    const auto item = i64(simt::load_if(exists, positions + sorted, Position{0}));
    const bool happens = exists && u64(item) - u64(segment.begin) < u64(segment.length);
    Job::Columns::for_each(job.args(), [&](auto column) {
      if (happens && job.sink(kOutput).takes_keys()) store_cell_if(true, column.output() + target, column[item]);
      if constexpr (decltype(column)::kIsNullable)
        OutputBits::of(job.args(), column.args.mask_out)
            .write_each(lane_index(), happens, target, happens && column.is_valid(item));
    });
    if (happens) move_value(job, segment, item, target);
  }

  static SEGSORT_DEVICE void move_value(const Job& job, const Segment& segment, i64 item, i64 target) {
    if constexpr (Job::Source::kHasValues) {
      Mover(job.input_of(segment).values(), job.sink(kOutput).values())
          .move({item, item - segment.begin}, {{true, 0, target}});
    }
  }

  template <class KeyFor>
  static SEGSORT_DEVICE void write_unused(const Job& job, i64 target, KeyFor key_for) {
    job.sink(kOutput).template write_unused_of<typename Job::Columns, kValuesArePositions>(target, key_for);
  }
};

}  // namespace segsort::gather
