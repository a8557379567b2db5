// Bare keys of 8 bits are counted, and then so many of each are written. No key is moved.
#pragma once

#include "passes/tally/count.cuh"
#include "thread/search.cuh"

namespace segsort::tally {

template <class Job>
struct Refill {
  static constexpr int kThreads = kDigits;
  static constexpr int kPhases = 2;

  struct Storage {
    u32 counts[kDigits];
    i64 ends[kDigits];  // of each key's items, in the segment
  };

  static SEGSORT_DEVICE void run(const Job& job, const Team& team, Storage& storage, int phase,
                                 const Chunk<Tally>& chunk) {
    constexpr Place kFrom = Job::kTraits.filters() ? kSpare : kInput;
    const Tables& tables = job.params.tally;
    const Tally& tally = chunk.array;
    u64& total = simt::global(tables.counts)[(&tally - tables.tallies) * kDigits + team.thread()];
    if (phase == 0) {
      const u32 count = count_digits(job, team, storage.counts, chunk, kFrom, 0);
      if (count > 0) simt::atomic_add(&total, u64{count});
      return;
    }

    simt::trace(Path::kTallyRefill);
    const u64 own = total;
    storage.ends[team.thread()] = i64(team.exclusive_sum(own) + own);
    team.sync();

    // Each warp writes a slice of the chunk's places in the output.
    const i64 slice = (i64{1} << tally.chunks.bits) / team.warps;
    i64 begin = chunk.begin() + team.warp * slice;
    const i64 end = lesser(begin + slice, chunk.end());
    for (int i = first_true(0, kDigits - 1, [&](int j) { return storage.ends[j] > begin; }); begin < end; ++i) {
      const int count = int(lesser(storage.ends[i], end) - begin);
      for_each_mover_of_keys(job.source_around(kFrom, tally.begin), job.sink(kOutput), [&](const auto& mover) {
        mover.fill(team.lane, tally.begin + begin, count, Job::Order::Encoding::decode(i));
      });
      begin += count;
    }
  }
};

}  // namespace segsort::tally
