// Writes the ranks of long segments. To scatter them straight to their places would take a sector of the cache for
// each. So they are listed by stretches of the output, and a block puts one stretch together on chip.
#pragma once

#include "block/slots.cuh"
#include "io/ranks.cuh"

namespace segsort::place {

template <class Job>
struct Kernel {
  static constexpr PlacePolicy kPolicy = Job::kPolicy.place;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kStretch = kPolicy.stretch();
  static constexpr int kItems = kStretch / kThreads;

  struct alignas(16) Storage {
    u32 doubled_ranks[kStretch];  // 0 where an earlier pass has written the rank, or there is none
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.place;
    const Team team = Team::of_block<kThreads>();
    for (i64 stretch = simt::block_index(); stretch < tables.stretches; stretch += simt::block_count()) {
      const int count = simt::uniform(int(lesser<u32>(simt::global(tables.counts)[stretch], kStretch)));
      if (count == 0) continue;
      simt::trace(Path::kRanksByStretches);
      clear_words<kItems>(team, storage.doubled_ranks);
      team.sync();
      const u64* entries = simt::global(tables.entries + stretch * kStretch);
#pragma unroll kPolicy.entries_in_flight
      for (int i = team.thread(); i < count; i += kThreads) {
        const auto entry = simt::bit_cast<Entry>(entries[i]);
        storage.doubled_ranks[entry.offset % kStretch] = entry.doubled_rank;
      }
      team.sync();
      auto* ranks = simt::global(Job::Ranks::array(job.args()) + stretch * kStretch);
      for_each_slot<kItems>(team, [&](int slot) {
        const u32 doubled = storage.doubled_ranks[slot];
        simt::store_if(doubled != 0, ranks + slot, Job::Ranks::stored(doubled));
      });
      simt::sync_warp();
    }
  }
};

}  // namespace segsort::place
