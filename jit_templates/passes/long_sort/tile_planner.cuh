// The scout's plans for a chunk as it lies in its range's place: a tile, or a copy.
#pragma once

#include "io/mover.cuh"
#include "passes/long_sort/handover.cuh"
#include "passes/long_sort/ring.cuh"

namespace segsort::long_sort {

template <class Job>
struct TilePlanner {
  static constexpr Policy kPolicy = Job::kPolicy.long_sort;
  static constexpr int kCapacity = kPolicy.capacity();

  const RoundView<Job> round;
  Handover<kPolicy>& handover;

  // `evicted` is the range that had its place in the ring, if one did.
  SEGSORT_DEVICE void plan_fine(Plan& plan, u32 number, u32 place, Range& range, const Range* evicted) const {
    const Tables& tables = round.tables();
    const u64 due = (evicted != nullptr ? *evicted : range).part.length;
    Work work = tile_of(plan, simt::global(tables.fine_chunks) + number, number, range);
    work.to = kRing;
    work.target = i64{place} * kCapacity;
    work.starts = {simt::global(tables.ring_starts) + place * kPolicy.bucket_room(), 1,
                   simt::global(tables.totals) + range.first_start};
    if (!work.has_strips) prefetch(work);
    if (evicted != nullptr) {
      simt::trace(Path::kLongSortRingWraps);
      handover.await(evicted->items_read, due);
    }
    if (work.length == 0) {
      for (int bucket = lane_index(); bucket <= work.buckets; bucket += kWarpSize) work.starts.own[bucket] = 0;
      work.kind = Kind::kNothing;
    }
    handover.describe(plan, work);
    plan.report = {&range.tiles_written, 1};
  }

  SEGSORT_DEVICE void plan_other(Plan& plan, u32 number) const {
    const Chunk* chunk = simt::global(round.tables().other_chunks) + number;
    const Range& range = round.range(chunk->range);
    Work work = tile_of(plan, chunk, number, range);
    if (range.way == Way::kCoarse || range.way == Way::kBracket) {
      if (Job::kTraits.may_bracket() && range.way == Way::kBracket) work.kind = Kind::kBracket;
      work.to = kSpare;
      work.starts = {round.coarse_starts() + range.first_start + (number - range.first_chunk),
                     row_of_tiles(range.chunks)};
      prefetch(work);
    } else {
      const Part part = Job::Window::slice(range.part, chunk->offset, work.length);
      if (work.length == 0 || (range.way == Way::kInOrder && !round.wants(range.segment, part))) return;
      work.kind = Kind::kCopy;
      work.send(part, range.way == Way::kInOrder ? kOutput : kSecondSpare);
    }
    handover.describe(plan, work);
  }

 private:
  SEGSORT_DEVICE Work tile_of(Plan& plan, const Chunk* chunk, u32 number, const Range& range) const {
    const bool is_last = number + 1 == range.first_chunk + range.chunks;
    const i64 begin = range.part.begin + chunk->offset;
    const int length = int((is_last ? range.part.length : chunk[1].offset) - chunk->offset);
    Work work{Kind::kTile, range.tiles > 0, range.place, kSpare,       {begin, chunk->offset},
              length,      length,          begin,       chunk->range, int(range.buckets)};
    if (!work.has_strips) return work;
    const u32 first = chunk->first_tile;
    work.anchor = {range.tiles_begin + i64{first} * kCapacity};
    plan.table = {.starts = round.previous().coarse_starts() + range.strip_starts + first,
                  .to_ends = int(row_of_tiles(range.tiles)),
                  .tile_stride = 1,
                  .strips = int((is_last ? range.tiles : chunk[1].first_tile + 1) - first),
                  .skipped = int(chunk->skipped)};
    return work;
  }

  // With only tiles at work, both blocks of a multiprocessor would often wait for memory. Wider items would leave the
  // cache before they are read.
  SEGSORT_DEVICE void prefetch(const Work& work) const {
    if constexpr (Job::kTraits.key.size + Job::kTraits.value.size <= 8) {
      const auto source = round.job.source_around(work.from, work.anchor.begin);
      const auto fetch = [&](const auto& column) {
        Mover(column).template prefetch<kCapacity / kWarpSize>(Team::of_warp(), work.anchor.begin, work.length);
      };
      fetch(source.keys());
      if (source.reads_values()) fetch(source.values());
    }
  }
};

}  // namespace segsort::long_sort
