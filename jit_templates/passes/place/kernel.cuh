// Writes the ranks of long segments. To scatter them straight to their places would take a sector of memory for each.
// So they are listed by stretches of the output. A block puts a short stretch together on chip, and a long one comes
// together in the L2 cache.
#pragma once

#include "block/slots.cuh"
#include "io/ranks.cuh"

namespace segsort::place {

template <class Job>
struct Kernel {
  static constexpr PlacePolicy kPolicy = Job::kPolicy.place;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kShortStretch = 1 << kPolicy.least_stretch_bits;
  static constexpr int kItems = kShortStretch / kThreads;

  struct alignas(16) Storage {
    u32 doubled_ranks[kShortStretch];  // 0 where an earlier pass has written the rank, or there is none
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.place;
    if (tables.stretch_bits > kPolicy.least_stretch_bits) return scatter(job);
    for (i64 stretch = simt::block_index(); stretch < tables.stretches; stretch += simt::block_count())
      put_together(job, storage, stretch);
  }

 private:
  static SEGSORT_DEVICE void put_together(const Job& job, Storage& storage, i64 stretch) {
    const Tables& tables = job.params.place;
    const Team team = Team::of_block<kThreads>();
    const int count = simt::uniform(int(lesser<u32>(simt::global(tables.counts)[stretch], kShortStretch)));
    if (count == 0) return;
    simt::trace(Path::kRanksByStretches);
    clear_words<kItems>(team, storage.doubled_ranks);
    team.sync();
    const u64* entries = simt::global(tables.entries + stretch * kShortStretch);
#pragma unroll kPolicy.entries_in_flight
    for (int i = team.thread(); i < count; i += kThreads) {
      const auto entry = simt::bit_cast<Entry>(entries[i]);
      storage.doubled_ranks[entry.offset % kShortStretch] = entry.doubled_rank;
    }
    team.sync();
    auto* ranks = simt::global(Job::Ranks::array(job.args()) + stretch * kShortStretch);
    for_each_slot<kItems>(team, [&](int slot) {
      const u32 doubled = storage.doubled_ranks[slot];
      simt::store_if(doubled != 0, ranks + slot, Job::Ranks::stored(doubled));
    });
    simt::sync_warp();
  }

  // Blocks take the entries in their order, so only a few stretches are at work at once.
  static SEGSORT_DEVICE void scatter(const Job& job) {
    constexpr int kAtOnce = kPolicy.scattered_in_flight;
    constexpr i64 kStep = kThreads * kAtOnce;
    const Tables& tables = job.params.place;
    const u32 last_place = low_bits(tables.stretch_bits);
    const i64 end = tables.stretches << tables.stretch_bits;
    for (i64 first = simt::block_index() * kStep; first < end; first += simt::block_count() * kStep) {
      simt::trace(Path::kRanksByLongStretches);
      const i64 left = i64{simt::global(tables.counts)[first >> tables.stretch_bits]} - (first & last_place);
      const auto exists = [&](int i) { return i * kThreads + simt::thread_index() < left; };
      const u64* entries = simt::global(tables.entries + first) + simt::thread_index();
      auto* ranks = simt::global(Job::Ranks::array(job.args()) + (first & ~i64{last_place}));
      u64 loaded[kAtOnce];
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) loaded[i] = simt::load_if(exists(i), entries + i * kThreads, u64{0});
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const auto entry = simt::bit_cast<Entry>(loaded[i]);
        simt::store_if(exists(i), ranks + (entry.offset & last_place), Job::Ranks::stored(entry.doubled_rank));
      }
    }
  }
};

}  // namespace segsort::place
