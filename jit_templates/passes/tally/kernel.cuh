// Sorts long segments of bare keys of 8 bits: it counts each key, and then writes so many of it. No key is moved.
#pragma once

#include "grid/chunks.cuh"
#include "grid/phases.cuh"
#include "io/mover.cuh"
#include "passes/tally/tables.h"
#include "thread/search.cuh"

namespace segsort::tally {

template <class Job>
struct Kernel {
  static constexpr int kThreads = kRadixKeys;
  static constexpr int kResidentThreads = Job::kPolicy.tally.resident_threads;

  struct Storage {
    u32 counts[kRadixKeys];
    i64 ends[kRadixKeys];  // of each key's items, in the segment
    PhaseStorage<kThreads> phases;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    enum Step { kCount, kWrite, kSteps };
    const Tables& tables = job.params.tally;
    Counters& counters = *simt::global(tables.counters);
    if (counters.chunks == 0) return;
    const auto open = [&](int round, int /*step*/) { return round == 0 ? counters.chunks : 0; };
    const auto run_task = [&](const Team& team, int /*round*/, int step, u64 task) {
      const Chunk<Tally> chunk(tables.tallies, tables.tally_of_chunk, task);
      step == kCount ? count(job, team, storage, chunk) : write(job, team, storage, chunk);
    };
    run_phases<kSteps>(counters.phases, storage.phases, counters.chunks, open, run_task);
  }

 private:
  using Encoding = typename Job::Order::Encoding;

  static SEGSORT_DEVICE auto source_of(const Job& job, const Tally& tally) {
    return job.source_around(Job::kTraits.filters() ? kSpare : kInput, tally.begin);
  }

  static SEGSORT_DEVICE void count(const Job& job, const Team& team, Storage& storage, const Chunk<Tally>& chunk) {
    constexpr int kItems = Job::kPolicy.tally.items_per_thread;
    const auto keys = source_of(job, chunk.array).keys();
    storage.counts[team.thread()] = 0;
    team.sync();
    const i64 end = chunk.array.begin + chunk.end();
    for (i64 begin = chunk.array.begin + chunk.begin(); begin < end; begin += kThreads * kItems) {
      // Empty slots count as the last key, whose items then seem to go on past the segment.
      const Span<kItems> span{{begin}, int(lesser<i64>(end - begin, kThreads * kItems))};
      const auto cells = job.order().load(team, span, keys);
#pragma unroll
      for (const u32 cell : cells.at) simt::atomic_add(&storage.counts[Encoding::encode(cell)], 1U);
    }
    team.sync();
    if (const u32 count = storage.counts[team.thread()]; count > 0)
      simt::atomic_add(&chunk.array.counts[team.thread()], u64{count});
  }

  // Writes the chunk's places in the output, a slice for each warp.
  static SEGSORT_DEVICE void write(const Job& job, const Team& team, Storage& storage, const Chunk<Tally>& chunk) {
    simt::trace(Path::kTally);
    const Tally& tally = chunk.array;
    const u64 total = tally.counts[team.thread()];
    storage.ends[team.thread()] = i64(team.exclusive_sum(total) + total);
    team.sync();

    const i64 slice = (i64{1} << tally.chunks.bits) / team.warps;
    i64 begin = chunk.begin() + team.warp * slice;
    const i64 end = lesser(begin + slice, chunk.end());
    for (int i = first_true(0, kRadixKeys - 1, [&](int j) { return storage.ends[j] > begin; }); begin < end; ++i) {
      const int count = int(lesser(storage.ends[i], end) - begin);
      for_each_mover_of_keys(source_of(job, tally), job.sink(kOutput), [&](const auto& mover) {
        mover.fill(team.lane, tally.begin + begin, count, Encoding::decode(i));
      });
      begin += count;
    }
  }
};

}  // namespace segsort::tally
