// One round of the merge sort of long segments, for comparators. Before round r a segment is sorted in runs of 2^r
// pieces; the round merges each pair of runs, a tile of output at a time. A segment's last round ends in the output,
// and later ones leave it alone. One more launch follows the last round, for a segment that it has spoilt.
#pragma once

#include "passes/merge/task.cuh"
#include "tile/comparison_sort.cuh"

namespace segsort::merge {

template <class Job>
struct Kernel {
  static constexpr MergePolicy kPolicy = Job::kPolicy.merge;
  static constexpr int kThreads = kPolicy.tile.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kBatch = kPolicy.batch;

  using Tile = TileFor<Job, kPolicy.tile>;

  struct Storage {
    typename Tile::Storage tile;
    Task<Job> tasks[kBatch];
    Team::Storage<kThreads> team;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.merge;
    const Counters& counters = *simt::global(tables.counters);
    const bool after_spoilt = (counters.spoilt_rounds << 1 >> tables.round & 1) != 0;
    if (((counters.rounds >> tables.round & 1) == 0 && !after_spoilt) || pieces::Lists(job).overflowed()) return;
    const u64 tiles = counters.tiles;
    const u64 blocks = simt::block_count();

    // The searches of a batch run side by side, since each is a long chain of reads.
    for (u64 first = simt::block_index(); first < tiles; first += kBatch * blocks) {
      simt::trace(first < blocks ? Path::kMergeFirstBatch : Path::kMergeLaterBatch);
      if (simt::warp_index() < 2 * kBatch / kWarpSize) {
        const int thread = simt::thread_index();
        const u64 entry = first + thread / 2 * blocks;
        OutputTile* tile = entry < tiles ? simt::global(tables.tiles) + entry : nullptr;
        const auto task = Task<Job>::find(job, tile, thread % 2 == 1, after_spoilt);
        if (thread % 2 == 0) storage.tasks[thread / 2] = task;
      }
      sync_block<kThreads>();
      for (int i = 0; i < kBatch && first + i * blocks < tiles; ++i) {
        const Task<Job> task = storage.tasks[i];
        if (task.layout.length == 0) continue;
        const Tile tile(Team::of_block(&storage.team), storage.tile);
        merge_tile(job, tile, task);
        if (i + 1 < kBatch) prefetch(job, tile.team, storage.tasks[i + 1]);
        sync_block<kThreads>();
      }
      sync_block<kThreads>();
    }
  }

 private:
  static SEGSORT_DEVICE void merge_tile(const Job& job, const Tile& tile, const Task<Job>& task) {
    const auto source = task.source(job);
    const auto sink = task.sink(job);
    const TileIo<Job, Tile, typename Task<Job>::Layout> io{tile, task.layout, source, sink};
    const ComparisonSort sort(job, io);
    sort.merge(task.layout.left_length, task.layout.length);
    sort.write();
  }

  static SEGSORT_DEVICE void prefetch(const Job& job, const Team& team, const Task<Job>& task) {
    constexpr int kItems = kPolicy.tile.items_per_thread;
    const auto& layout = task.layout;
    const auto both_parts = [&](const auto& mover) {
      mover.template prefetch<kItems>(team, layout.left, layout.left_length);
      mover.template prefetch<kItems>(team, layout.right + layout.left_length, layout.length - layout.left_length);
    };
    both_parts(Mover(task.source(job).keys()));
    if constexpr (Job::Source::kHasValues) both_parts(Mover(task.source(job).values()));
  }
};

}  // namespace segsort::merge
