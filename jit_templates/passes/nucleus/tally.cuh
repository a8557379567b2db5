// A histogram of counts or weights, which a block's workers fill, and then turn into running sums for its leader.
#pragma once

#include "passes/nucleus/logits.cuh"

namespace segsort::nucleus {

template <class Job>
class Tally {
  using Crew = CrewOf<Job>;
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;
  static constexpr int kBins = kPolicy.bins();
  static constexpr int kPerThread = kPolicy.bins_per_worker;
  using Halves = Row<u32, kPerThread>;
  using Amounts = Row<u64, kPerThread>;

 public:
  // Shared memory has no atomic sum of 64 bits, so the halves are added apart. They are zero between tallies.
  struct Storage {
    alignas(16) u32 lows[kBins + kWarpSize];
    alignas(16) u32 highs[kBins + kWarpSize];
    alignas(16) u64 sums[kBins];
  };

  SEGSORT_DEVICE explicit Tally(Storage& storage) : storage_(storage) {}

  // ---- For the workers ----

  SEGSORT_DEVICE void clear() const {
    Halves{}.store(own(storage_.lows));
    Halves{}.store(own(storage_.highs));
  }

  // For what is not to be counted, which costs less than a branch.
  static SEGSORT_DEVICE u32 no_bin() { return kBins + lane_index(); }

  template <int kCount>
  SEGSORT_DEVICE void add(const u32 (&bins)[kCount], const u64 (&amounts)[kCount]) const {
    u32 carries[kCount];
#pragma unroll
    for (int i = 0; i < kCount; ++i) carries[i] = simt::atomic_add(storage_.lows + bins[i], u32(amounts[i]));
    u32 any = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) any |= carries[i] = u32((amounts[i] + carries[i]) >> 32);
    if (any == 0) return;
#pragma unroll
    for (int i = 0; i < kCount; ++i) simt::atomic_add(storage_.highs + bins[i], carries[i]);
  }

  SEGSORT_DEVICE void count(u32 bin) const { simt::atomic_add(storage_.lows + bin, 1U); }

  // Of this block alone. The amounts were in units of 2^unit_bits.
  SEGSORT_DEVICE void sum_own(const Team& workers, int unit_bits) const {
    workers.sync();
    sum(workers, amounts_at(storage_, simt::thread_index()), unit_bits);
  }

  // Of all blocks. Each sums a share of the bins into its `room`, which the others read until the crew's next barrier.
  SEGSORT_DEVICE void sum_all(const Team& workers, int unit_bits, u64* room) const {
    if (Crew::blocks() == 1) return sum_own(workers, unit_bits);
    const ReaderOf<Job> reader;
    const int share = reader.readers * kPerThread;
    simt::sync_cluster();
    amounts_at(*reader.there(&storage_), Crew::rank() * reader.readers + reader.index).store(own(storage_.sums));
    workers.sync();
#pragma unroll 1
    for (int bin = workers.thread(); bin < share; bin += kPolicy.workers()) {
      u64 of_all = 0;
#pragma unroll 2
      for (int part = bin; part < kBins; part += share) of_all += storage_.sums[part];
      room[bin] = of_all;
    }
    simt::sync_cluster();
    sum(workers, Amounts::load(reader.there(room) + reader.index * kPerThread), unit_bits);
  }

  // ---- For the leader ----

  static SEGSORT_DEVICE void attend_sum_of_all() {
    if (Crew::blocks() == 1) return;
    simt::sync_cluster();
    simt::sync_cluster();
  }

  SEGSORT_DEVICE u64 through(u32 bin) const { return storage_.sums[bin]; }
  SEGSORT_DEVICE u64 before(u32 bin) const { return bin == 0 ? 0 : through(bin - 1); }
  SEGSORT_DEVICE u64 total() const { return through(kBins - 1); }

  // The bin in which the sums reach the target, or else the last that has anything.
  SEGSORT_DEVICE u32 bin_of(u64 target) const {
    const u64 reachable = lesser(target, total());
    return count_in_warp(kBins, [&](int bin) { return through(bin) < reachable; });
  }

 private:
  template <class T>
  static SEGSORT_DEVICE T* own(T* of_bins) {
    return of_bins + simt::thread_index() * kPerThread;
  }

  static SEGSORT_DEVICE Amounts amounts_at(const Storage& storage, int thread) {
    const Halves low = Halves::load(storage.lows + thread * kPerThread);
    const Halves high = Halves::load(storage.highs + thread * kPerThread);
    Amounts amounts;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) amounts[i] = u64{high[i]} << 32 | low[i];
    return amounts;
  }

  SEGSORT_DEVICE void sum(const Team& workers, Amounts amounts, int unit_bits) const {
    clear();
#pragma unroll
    for (int i = 1; i < kPerThread; ++i) amounts[i] += amounts[i - 1];
    const u64 earlier = workers.exclusive_sum(amounts[kPerThread - 1]);
#pragma unroll
    for (u64& amount : amounts.at) amount = (earlier + amount) << unit_bits;
    amounts.store(own(storage_.sums));
  }

  Storage& storage_;
};

}  // namespace segsort::nucleus
