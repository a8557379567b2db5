// Sorts long segments with the whole GPU, in one launch and with no pass that only counts.
//
//   tile   A block orders a chunk by bucket on chip, and writes it whole, with the slots where its buckets start. The
//          sums of those over a range are where its buckets start in the output.
//   piece  A block takes neighbouring buckets that together fill it, gathers their strip from each tile, and sorts it.
//
// Buckets are far smaller than pieces, which are cut by exact counts, so a rough sample is enough. Pieces follow their
// tiles so closely that those lie in a ring that stays in the L2 cache. A range with too many tiles for that is first
// cut into coarse buckets. These, and any bucket that is too long for a piece, are the ranges of the next round.
#pragma once

#include "grid/phases.cuh"
#include "passes/long_sort/cut.cuh"
#include "passes/long_sort/scout.cuh"
#include "passes/long_sort/tile_order.cuh"
#include "passes/pieces/piece_sort.cuh"

namespace segsort::long_sort {

// The filter has set the nulls of long segments apart.
template <class Job>
struct JobOfLongSegments : Job {
  static constexpr bool kPiecesAreWords = Job::kTraits.keys_are_words_everywhere();

  struct Order : Job::Order {
    using Nulls = NoNulls;
  };

  SEGSORT_DEVICE Order order() const { return {Job::order()}; }
};

template <class AnyJob, class Job = JobOfLongSegments<AnyJob>>
struct Kernel {
  static constexpr Policy kPolicy = Job::kPolicy.long_sort;
  static constexpr int kThreads = kPolicy.threads();
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kSorters = kPolicy.tile.threads / kWarpSize;

  using Tile = TileFor<Job, kPolicy.tile>;
  using Record = pieces::Record<Job>;

  struct TaskStorage {
    typename Tile::Storage tile;
    typename TileOrder<Job>::Storage scale;
    typename Scout<Job>::Storage scout;
  };

  static constexpr int kCutBytes = sizeof(typename Cut<Job>::Storage);
  static constexpr int kCutTeams =
      clamp<int>(sizeof(TaskStorage) / kCutBytes, 1, kThreads / kWarpSize / kPolicy.cut_warps);

  struct Storage {
    union {
      typename Cut<Job>::Storage cuts[kCutTeams];
      TaskStorage tasks;
    };
    Record records[kSorters];
    PhaseStorage<kThreads> phases;
  };

  static SEGSORT_DEVICE void run(const AnyJob& any_job, Storage& storage) {
    enum Step { kCut, kWork, kSteps };
    const Job job{any_job};
    Counters& counters = *simt::global(job.params.long_sort.counters);
    if (counters.segments == 0) return;
    if (simt::warp_index() == 0) storage.records[0].sorts.clear();
    const auto open = [&](int number, int step) -> u64 {
      const RoundView<Job> round{job, number};
      if (step == kWork) {  // a cut may also list a range with no chunks to work on
        const bool goes_on = round.taken().fine_chunks + round.taken().other_chunks + round.next().ranges() > 0;
        return goes_on ? simt::block_count() : 0;
      }
      round.next().taken() = {};
      return ceil_div<u64>(round.ranges(), kCutTeams);
    };
    const auto run_task = [&](const Team& block, int number, int step, u64 task) __attribute__((always_inline)) {
      const RoundView<Job> round{job, number};
      if (step == kCut) return cut(round, storage, block.warp / kPolicy.cut_warps, u32(task));
      if (block.warp == kSorters) return Scout<Job>::run(round, storage.tasks.scout);
      do_tasks(round, storage);
    };
    run_phases<kSteps>(counters.phases, storage.phases, ceil_div<u64>(counters.segments, kCutTeams), open, run_task);
  }

 private:
  static SEGSORT_DEVICE void cut(const RoundView<Job>& round, Storage& storage, int team, u32 task) {
    const u32 index = task * kCutTeams + team;
    if (simt::uniform(team < kCutTeams && index < round.ranges() ? 1 : 0) == 0) return;
    Cut<Job>(round, Team::of_warps(team * kPolicy.cut_warps, kPolicy.cut_warps, storage.phases.team),
             storage.cuts[team], index)
        .run();
  }

  static SEGSORT_DEVICE void do_tasks(const RoundView<Job>& round, Storage& storage) {
    for (int turn = 0;; turn ^= 1) {
      meet_at_handover<kPolicy>();
      const Task<kPolicy>& task = storage.tasks.scout.tasks[turn];
      const Kind kind = Kind(simt::uniform(int(task.kind)));
      if (kind == Kind::kStop) return;
      if (kind == Kind::kTile) {
        TileOrder<Job>(round, tile_of(storage, kSorters), task).run(storage.tasks.scale);
      } else if (kind == Kind::kPiece) {
        sort_piece(round.job, storage, task);
      } else if (kind == Kind::kCopy) {
        copy(round.job, tile_of(storage, kSorters).team, task);
      } else if constexpr (Job::kTraits.may_bracket()) {
        if (kind == Kind::kBracket)
          Bracket<Job>::of(round, task.range).pass_on(round, tile_of(storage, kSorters).team, task);
      }
    }
  }

  static SEGSORT_DEVICE Tile tile_of(Storage& storage, int warps) {
    return {Team::of_warps(0, warps, storage.phases.team), storage.tasks.tile};
  }

  static SEGSORT_DEVICE void sort_piece(const Job& job, Storage& storage, const Task<kPolicy>& task) {
    const auto warps = [&] { return ceil_div(simt::uniform(task.length), kPolicy.tile.slots_per_warp()); };
    if (simt::warp_index() >= warps()) return;

    // Only the first warp has been in every team, so the others take over what it has learned.
    const auto record = [&]() -> Record& { return storage.records[simt::warp_index()]; };
    if (simt::warp_index() > 0) record().sorts.follow(storage.records[0].sorts);

    using Layout = Streamed<Strips<kPolicy>, Reuse::kNone>;
    Tile tile = tile_of(storage, warps());
    Layout layout{};
    const auto source = job.source(kRing);
    const auto sink = job.sink(kOutput);
    const TileIo<Job, Tile, Layout> io{tile, layout, source, sink};
    const auto work_out_again = [&] {  // so that these take no registers during the sort
      tile = tile_of(storage, warps());
      layout = {task.strips(tile.team)};
      layout.begin = 0;
    };
    work_out_again();
    pieces::PieceSort<Job, TileIo<Job, Tile, Layout>> sort(job, io);
    sort.sort(record, work_out_again);
    work_out_again();
    sort.write();
  }

  static SEGSORT_DEVICE void copy(const Job& job, const Team& team, const Task<kPolicy>& task) {
    const Streamed<Strips<kPolicy>, Reuse::kNone> layout{task.strips(team)};
    const auto source = job.source(simt::uniform(int(task.from)) == kRing ? kRing : kSpare);
    const auto sink = job.sink(simt::uniform(int(task.to)) == kOutput ? kOutput : kSecondSpare);
    for_each_mover(source, sink, [&](const auto& mover) { mover.copy(team, layout); });
  }
};

}  // namespace segsort::long_sort
