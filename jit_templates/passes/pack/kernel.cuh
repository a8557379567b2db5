// Sums the segments' lengths, and finds the segments of each tile of the line that they make.
#pragma once

#include "grid/chain.cuh"
#include "grid/indices.cuh"
#include "passes/pack/packed.cuh"

namespace segsort::pack {

template <class Job>
struct Kernel {
  static constexpr AnswerPolicy kPolicy = Job::kPolicy.answer;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;

  struct Storage {
    Team::Storage<kThreads> team;
    i64 ticket;
    u64 in_earlier_batches;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.pack;
    const i64 batches = job.args().segments.count / kPolicy.batch_segments() + 1;
    const Team team = Team::of_block(&storage.team);
    if (tables.step == Step::kSumLengths) {
      return Chain(tables.chain).for_each_link(team, storage.ticket, batches, [&](i64 batch) {
        sum_lengths(job, team, storage, batch);
      });
    }
    const i64 links = tables.step == Step::kClear ? batches : tables.tiles;
    for_each_index<kThreads>(1 + links, [&](i64 i) {
      tables.chain[i] = 0;
      if (i < job.params.place.stretches) job.params.place.counts[i] = 0;  // there are fewer of those than tiles
      if (tables.step == Step::kFindTiles && !Job::Segments::kHaveOneLength) find_first_segment(job, i);
    });
  }

 private:
  static SEGSORT_DEVICE void sum_lengths(const Job& job, const Team& team, Storage& storage, i64 batch) {
    const Tables& tables = job.params.pack;
    const i64 segments = job.args().segments.count;
    const i64 first = batch * kPolicy.batch_segments() + team.thread() * kPolicy.segments_per_thread;
    u64 lengths[kPolicy.segments_per_thread];
    u64 own = 0;
#pragma unroll
    for (int i = 0; i < kPolicy.segments_per_thread; ++i) {
      const i64 length = first + i < segments ? read_segment(job, first + i).length : 0;
      lengths[i] = length > tables.skipped ? length : 0;
      own += lengths[i];
    }
    const Sums<u64> sums = team.sums(own);
    if (batch > 0) simt::trace(Path::kPackLaterBatch);
    if (team.warp == 0) {
      const u64 earlier = Chain(tables.chain).pass_on(team.lane, batch, sums.total);
      if (team.lane == 0) storage.in_earlier_batches = earlier;
    }
    team.sync();
    u64 start = storage.in_earlier_batches + sums.before;
#pragma unroll
    for (int i = 0; i < kPolicy.segments_per_thread; start += lengths[i++])
      simt::store_if(first + i <= segments, simt::global(tables.starts) + first + i, start);
  }

  static SEGSORT_DEVICE void find_first_segment(const Job& job, i64 tile) {
    const auto is_there = [&](i64 segment) { return Packed(job).start_of(segment) >= tile * kPolicy.tile_items(); };
    job.params.pack.first_segments[tile] = first_true<i64>(0, job.args().segments.count + 1, is_there);
  }
};

}  // namespace segsort::pack
