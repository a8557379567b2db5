// Bare keys of 8 bits are counted, and then so many of each are written. No key is moved.
#pragma once

#include "passes/tally/count.cuh"
#include "thread/search.cuh"

namespace segsort::tally {

template <class Job>
struct Refill {
  static constexpr int kThreads = kByteDigits;

  struct Storage {
    u32 counts[kByteDigits];
    i64 ends[kByteDigits];  // of each key's items, in the segment
  };

  static SEGSORT_DEVICE void run(const Job& job, const Team& team, Storage& storage, Step step, const Work<Job>& work) {
    constexpr Place kFrom = Job::kTraits.filters() ? kSpare : kInput;
    u64& total = simt::global(job.params.tally.sums)[u64{work.segment} * kByteDigits + team.thread()];
    if (step == Step::kCount) {
      return count_digits(job, team, storage.counts, work, kFrom, 0, [&](int /*own_digit*/, u32 count) {
        if (count > 0) simt::atomic_add(&total, u64{count});
      });
    }

    simt::trace(Path::kTallyRefill);
    const u64 own = total;
    storage.ends[team.thread()] = i64(team.exclusive_sum(own) + own);
    team.sync();

    // Each warp writes a slice of the chunk's places in the output.
    const i64 slice = (i64{1} << job.params.tally.chunk_bits) / team.warps;
    i64 begin = work.offset + team.warp * slice;
    const i64 end = lesser(begin + slice, work.offset + work.length);
    for (int i = first_true(0, kByteDigits - 1, [&](int j) { return storage.ends[j] > begin; }); begin < end; ++i) {
      const int count = int(lesser(storage.ends[i], end) - begin);
      for_each_mover_of_keys(job.source_around(kFrom, work.segment_begin), job.sink(kOutput), [&](const auto& mover) {
        mover.fill(team.lane, work.segment_begin + begin, count, job.order().encoding().decode(i));
      });
      begin += count;
    }
  }
};

}  // namespace segsort::tally
