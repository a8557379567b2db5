// The sums of all numbers before each, by all blocks of a grid in one launch.
#pragma once

#include "grid/chain.cuh"

namespace segsort {

// A block takes a batch of kThreads * kPerThread numbers at a time.
template <int kThreads, int kPerThread>
struct RunningSums {
  struct Storage {
    Team::Storage<kThreads> team;
    i64 ticket;
    u64 in_earlier_batches;
  };

  // Writes count + 1 sums, of number(i) for each i below `count`. The chain has a zeroed link for each batch.
  template <class Number>
  static SEGSORT_DEVICE void write(Storage& storage, const Chain& chain, i64 count, u64* sums, Number number) {
    constexpr int kBatch = kThreads * kPerThread;
    const Team team = Team::of_block(&storage.team);
    chain.for_each_link(team, storage.ticket, count / kBatch + 1, [&](i64 batch) {
      const i64 first = batch * kBatch + team.thread() * kPerThread;
      u64 numbers[kPerThread];
      u64 own = 0;
#pragma unroll
      for (int i = 0; i < kPerThread; ++i) own += numbers[i] = first + i < count ? number(first + i) : 0;
      const Sums<u64> in_batch = team.sums(own);
      if (batch > 0) simt::trace(Path::kRunningSumsLaterBatch);
      if (team.warp == 0) {
        const u64 earlier = chain.pass_on(team.lane, batch, in_batch.total);
        if (team.lane == 0) storage.in_earlier_batches = earlier;
      }
      team.sync();
      u64 sum = storage.in_earlier_batches + in_batch.before;
#pragma unroll
      for (int i = 0; i < kPerThread; sum += numbers[i++])
        simt::store_if(first + i <= count, simt::global(sums) + first + i, sum);
    });
  }
};

}  // namespace segsort
