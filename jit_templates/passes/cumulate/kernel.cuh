// Sums the weights of the sorted items, for weighted quantiles.
#pragma once

#include "grid/indices.cuh"
#include "io/validity.cuh"
#include "passes/cumulate/search.cuh"

namespace segsort::cumulate {

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.answer.threads;
  static constexpr int kResidentThreads = Job::kPolicy.answer.resident_threads;

  using Storage = Team::Storage<kThreads>;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.cumulate;
    const Team team = Team::of_block(&storage);
    const pack::Packed<Job> packed(job);
    if (tables.step == Step::kClear)
      return for_each_index<kThreads>(packed.segments(), [&](i64 segment) { tables.greatest[segment] = 0; });
    if (tables.step == Step::kJoinTiles) return join_tiles(team, tables.before_tiles, packed.tiles());
    for (i64 number = simt::block_index(); number < packed.tiles(); number += simt::block_count()) {
      const pack::Tile<Job> tile{packed, number};
      tables.step == Step::kFindGreatest ? fetch_weights(job, team, tile) : sum_tile(job, team, tile);
    }
  }

 private:
  static SEGSORT_DEVICE i64 keys_of(const Job& job, const Segment& segment) {
    return segment.length - counted_nulls(job.args(), segment.index, segment.length);
  }

  static SEGSORT_DEVICE void fetch_weights(const Job& job, const Team& team, const pack::Tile<Job>& tile) {
    const Tables& tables = job.params.cumulate;
    tile.for_each(team, [&](Slot slot, const pack::Item& item) {
      const Segment& segment = item.segment;
      const u64 origin = job.origin_of(segment, item.index());
      const bool is_key = item.offset < keys_of(job, segment) && origin < u64(segment.length);
      const u64 bits = is_key ? bits_of(job.args().answer.item_weights[segment.begin + i64(origin)]) : 0;
      if (slot < tile.length) tables.through[tile.first + slot] = bits;
      u64* const greatest = tables.greatest + segment.index;
      if (bits > simt::load_relaxed(greatest)) simt::atomic_max(greatest, bits);
    });
  }

  // Each warp sums its rows in turn, and then adds what the earlier warps have.
  static SEGSORT_DEVICE void sum_tile(const Job& job, const Team& team, const pack::Tile<Job>& tile) {
    const Tables& tables = job.params.cumulate;
    u64* const through = tables.through + tile.first;
    u64 of_warp = 0;
    tile.for_each(team, [&](Slot slot, const pack::Item& item) {
      const Units units(tables.greatest[item.segment.index], keys_of(job, item.segment));
      const u64 sum = of_warp + warp_inclusive_sum(slot < tile.length ? units.of(through[slot]) : 0, team.lane);
      if (slot < tile.length) through[slot] = sum;
      of_warp = broadcast(sum, kWarpSize - 1);
    });
    const Sums<u64> sums = team.sums(team.lane == kWarpSize - 1 ? of_warp : 0);
    for_each_slot<pack::Tile<Job>::kItems>(team, [&](Slot slot) {
      if (slot < tile.length) through[slot] += sums.before;
    });
    if (team.thread() == 0) tables.before_tiles[tile.number] = sums.total;
    team.sync();
  }

  // For one block.
  static SEGSORT_DEVICE void join_tiles(const Team& team, u64* sums, i64 tiles) {
    u64 earlier = 0;
    for (i64 tile = team.thread(); tile - team.thread() < tiles; tile += kThreads) {
      const Sums<u64> here = team.sums(tile < tiles ? sums[tile] : 0);
      if (tile < tiles) sums[tile] = earlier + here.before;
      earlier += here.total;
      team.sync();
    }
  }
};

}  // namespace segsort::cumulate
