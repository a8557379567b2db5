// A crew's histogram of counts or weights. Each block fills its own, and ends with the running sums of all.
#pragma once

#include "passes/nucleus/logits.cuh"
#include "thread/search.cuh"

namespace segsort::nucleus {

template <class Job>
class Tally {
  using Crew = CrewOf<Job>;
  static constexpr int kThreads = Job::kPolicy.sampling.threads;
  static constexpr int kBins = 1 << Job::kPolicy.sampling.bin_bits;
  static constexpr int kPerThread = kBins / kThreads;
  using Halves = Row<u32, kPerThread>;

 public:
  // Shared memory has no atomic sum of 64 bits, so the halves are added apart.
  struct Storage {
    alignas(16) u32 lows[kBins + kWarpSize];
    alignas(16) u32 highs[kBins + kWarpSize];
  };

  SEGSORT_DEVICE explicit Tally(Storage& storage) : storage_(storage) {}

  // It ends with a barrier.
  SEGSORT_DEVICE void clear() const {
    Halves{}.store(own(storage_.lows));
    Halves{}.store(own(storage_.highs));
    sync_block<kThreads>();
  }

  // For what is not to be counted, which costs less than a branch.
  static SEGSORT_DEVICE u32 no_bin() { return kBins + lane_index(); }

  template <int kCount>
  SEGSORT_DEVICE void add(const u32 (&bins)[kCount], const u64 (&amounts)[kCount]) const {
    u32 lows[kCount];
#pragma unroll
    for (int i = 0; i < kCount; ++i) lows[i] = simt::atomic_add(storage_.lows + bins[i], u32(amounts[i]));
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (const auto high = u32((amounts[i] + lows[i]) >> 32); high != 0)
        simt::atomic_add(storage_.highs + bins[i], high);
    }
  }

  // The amounts were in units of 2^unit_bits. It starts and ends with a barrier.
  SEGSORT_DEVICE void sum(const Team& team, int unit_bits) const {
    Crew::sync();
    if (Crew::blocks() > 1) join_blocks();
    Halves low = Halves::load(own(storage_.lows));
    Halves high = Halves::load(own(storage_.highs));
    u64 of_thread = 0;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) of_thread += whole(low[i], high[i]);
    u64 sum = team.exclusive_sum(of_thread);
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      sum += whole(low[i], high[i]);
      low[i] = u32(sum << unit_bits);
      high[i] = u32(sum << unit_bits >> 32);
    }
    low.store(own(storage_.lows));
    high.store(own(storage_.highs));
    team.sync();
  }

  SEGSORT_DEVICE u64 through(u32 bin) const { return whole(storage_.lows[bin], storage_.highs[bin]); }
  SEGSORT_DEVICE u64 before(u32 bin) const { return bin == 0 ? 0 : through(bin - 1); }
  SEGSORT_DEVICE u64 total() const { return through(kBins - 1); }

  // The bin in which the sums reach the target, or else the last that has anything.
  SEGSORT_DEVICE u32 bin_of(u64 target) const {
    const u64 reachable = lesser(target, total());
    return first_true<u32>(0, kBins - 1, [&](u32 bin) { return through(bin) >= reachable; });
  }

 private:
  static SEGSORT_DEVICE u32* own(u32* halves) { return halves + simt::thread_index() * kPerThread; }
  static SEGSORT_DEVICE u64 whole(u32 low, u32 high) { return u64{high} << 32 | low; }

  // Each block sums a share of the bins, and writes those to all.
  SEGSORT_DEVICE void join_blocks() const {
    constexpr int kMost = Job::kPolicy.chip.largest_cluster();
    const int share = kBins >> lowest_bit(Crew::blocks());
#pragma unroll 1
    for (int bin = Crew::rank() * share + simt::thread_index(); bin < (Crew::rank() + 1) * share; bin += kThreads) {
      u64 sum = 0;
#pragma unroll
      for (int rank = 0; rank < kMost; ++rank) {
        const Storage* other = simt::in_block(rank & (Crew::blocks() - 1), &storage_);
        sum += rank < Crew::blocks() ? whole(other->lows[bin], other->highs[bin]) : 0;
      }
#pragma unroll 1
      for (int rank = 0; rank < Crew::blocks(); ++rank) {
        Storage* other = simt::in_block(rank, &storage_);
        other->lows[bin] = u32(sum);
        other->highs[bin] = u32(sum >> 32);
      }
    }
    Crew::sync();
  }

  Storage& storage_;
};

}  // namespace segsort::nucleus
