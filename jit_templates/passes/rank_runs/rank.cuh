// Merges all sorted runs of a segment at once. A block takes a tile of one run, and counts for each of its items those
// of the other runs that come before it: the distance from its place in the run to its place in the segment.
// This pass has no launch of its own. It ends the kernel that sorts the pieces.
#pragma once

#include "grid/rendezvous.cuh"
#include "io/mover.cuh"
#include "passes/rank_runs/intake.cuh"

namespace segsort::rank_runs {

struct NoRanking {
  using Storage = NoStorage;

  static SEGSORT_DEVICE void start(const auto& /*job*/) {}
  static SEGSORT_DEVICE void run(const auto& /*job*/, Storage& /*storage*/) {}
};

// A tile has an item for each of the block's threads.
template <class Job, int kThreads>
class Ranking {
  using Order = typename Job::Order;
  using RadixKey = typename Order::RadixKey;
  using Keys = typename Job::Source::Keys;
  static constexpr RankRunsPolicy kPolicy = Job::kPolicy.rank_runs;
  static constexpr int kWarps = kThreads / kWarpSize;

 public:
  struct Storage {
    RadixKey keys[kThreads];
    u32 between[kThreads];  // how many items of other runs come before this one, and after the one before it
    u32 warp_totals[kWarps];
    RunTile tile;  // of an empty segment if none is left
  };

  // For all blocks, as they start.
  static SEGSORT_DEVICE void start(const Job& job) {
    const Tables& tables = job.params.rank_runs;
    if (tables.active && simt::thread_index() == 0) announce_start(tables.counters->sorted);
  }

  // For all blocks, after their pieces. Those that can wait for the rest share the tiles.
  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.rank_runs;
    if (!tables.active) return;
    Counters& counters = *simt::global(tables.counters);
    const u64 tiles = counters.listed;
    if (pieces::Lists(job).overflowed() || tiles == 0) return;
    for (bool is_first = true;; is_first = false) {
      sync_block<kThreads>();
      if (simt::thread_index() == 0) {
        const bool takes_part = !is_first || arrive(counters.sorted, kPolicy.most_looks);
        const u64 ticket = takes_part ? simt::atomic_add(&counters.taken, u64{1}) : tiles;
        storage.tile = ticket < tiles ? simt::global(tables.tiles)[ticket] : RunTile{};
        if (is_first && ticket < tiles) await_all(counters.sorted);
      }
      publish_to_block();
      const RunTile tile = storage.tile;
      if (tile.segment_length == 0) return;
      rank_tile(job, storage, tile);
    }
  }

 private:
  // Another run, as the tile sees it. Ties go to the earlier run.
  struct OtherRun {
    Order order;
    const Keys& keys;
    i64 begin;
    u32 length;
    bool is_later;

    SEGSORT_DEVICE RadixKey key(u32 index) const { return order.radix_key_at(keys, begin + lesser(index, length - 1)); }

    // One step of a warp's search for the number of items that come before `bound`, of which `known` do.
    SEGSORT_DEVICE u32 narrow(u32 known, u32 stride, RadixKey bound, int lane) const {
      const u32 index = known + (lane + 1) * stride - 1;
      const RadixKey probe = key(index);
      const bool is_before = index < length && (is_later ? probe < bound : probe <= bound);
      return known + stride * simt::popcount(simt::ballot(is_before));
    }
  };

  // One barrier is enough. But after teams have used barriers of their own, racecheck (CUDA 13.0) now and then takes a
  // read that follows just one of the whole block's for a race, be it bar.sync or barrier.sync.
  static SEGSORT_DEVICE void publish_to_block() {
    sync_block<kThreads>();
    sync_block<kThreads>();
  }

  // For a warp. Only the run's items between the tile's first and last need a search in the tile.
  static SEGSORT_DEVICE void count_run(Storage& storage, const OtherRun& run, int tile_length, int lane) {
    constexpr int kAtOnce = kPolicy.searches_at_once;
    u32 first = 0;
    u32 end = 0;
#pragma unroll 1
    for (u32 stride = kWarpSize * kWarpSize; stride > 0; stride /= kWarpSize) {
      first = run.narrow(first, stride, storage.keys[0], lane);
      end = run.narrow(end, stride, storage.keys[tile_length - 1], lane);
    }
    if (lane == 0) simt::atomic_add(&storage.between[0], first);

#pragma unroll 1
    for (; first < end; first += kAtOnce * kWarpSize) {
      RadixKey keys[kAtOnce];     // one more for a later run, so that it passes its equals
      u32 offsets[kAtOnce] = {};  // in bytes of the tile's keys
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) keys[i] = run.key(first + i * kWarpSize + lane) + (run.is_later ? 1 : 0);
#pragma unroll
      for (int step = kThreads / 2; step > 0; step /= 2) {
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) {
          const char* probe = reinterpret_cast<const char*>(storage.keys + step - 1) + offsets[i];
          simt::add_if<u32>(*reinterpret_cast<const RadixKey*>(probe) < keys[i], offsets[i], step * sizeof(RadixKey));
        }
      }
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        if (first + i * kWarpSize + lane < end) simt::atomic_add(&storage.between[offsets[i] / sizeof(RadixKey)], 1U);
      }
    }
  }

  static SEGSORT_DEVICE void rank_tile(const Job& job, Storage& storage, const RunTile& tile) {
    simt::trace(Path::kRankRunsTile);
    const Team team = Team::of_block<kThreads>();
    const Order order = job.order();
    const auto source = job.source(kSpare, tile.segment_begin);
    const Keys keys = source.keys();
    const Runs<Job::kPolicy.pieces.longest()> runs(tile.segment_length);
    const u32 own = tile.run;
    const int first = tile.index * kThreads;
    const int length = lesser(int(runs.length(own)) - first, kThreads);
    if (length <= 0) return;  // the last run may be a little shorter
    const i64 begin = tile.segment_begin + runs.begin(own) + first;
    const int slot = team.thread();

    storage.keys[slot] = slot < length ? order.radix_key_at(keys, begin + slot) : Order::Encoding::kGreatest;
    storage.between[slot] = 0;
    publish_to_block();
    for (u32 other = team.warp; other + 1 < runs.count(); other += kWarps) {
      const u32 run = other < own ? other : other + 1;
      count_run(storage, {order, keys, tile.segment_begin + runs.begin(run), runs.length(run), run > own}, length,
                team.lane);
    }
    publish_to_block();
    const u32 in_warp = warp_inclusive_sum(storage.between[slot], team.lane);
    if (team.lane == kWarpSize - 1) storage.warp_totals[team.warp] = in_warp;
    publish_to_block();
    const u32 from_others = in_warp + simt::warp_sum(team.lane < team.warp ? storage.warp_totals[team.lane] : 0);
    const u32 rank = first + slot + from_others;
    move_items(source, job.sink(kOutput), {begin}, {{slot < length && rank < tile.kept, slot, tile.target + rank}});
  }
};

}  // namespace segsort::rank_runs
