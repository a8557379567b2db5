// Writes the ranks of long segments. To scatter them straight to their places would take a sector of the cache for
// each. So they are listed by stretches of the output, and a block puts one short stretch together on chip.
#pragma once

#include "grid/indices.cuh"
#include "io/ranks.cuh"
#include "passes/place/intake.cuh"

namespace segsort::place {

template <class Job>
struct Kernel {
  static constexpr PlacePolicy kPolicy = Job::kPolicy.place;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kStretch = 1 << kPolicy.short_bits;
  static constexpr int kItems = kStretch / kThreads;

  using Splitter = Intake<kPolicy, kThreads, kPolicy.split_per_thread>;

  struct alignas(16) Storage {
    union {
      u32 doubled_ranks[kStretch];  // 0 where an earlier pass has written the rank, or there is none
      typename Splitter::Storage splitter;
    };
    Team::Storage<kThreads> team;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.place;
    if (tables.step == Step::kClear) clear(tables);
    if (tables.step == Step::kList) list(job, tables.in_order, storage);
    if (tables.step == Step::kSplit) split(tables, storage);
    if (tables.step == Step::kPutTogether) put_together(job, tables.lists[kShort], storage);
  }

 private:
  using Stored = typename Job::Ranks::Stored;
  static constexpr int kPerThread = kPolicy.split_per_thread;
  static constexpr i64 kTile = i64{kThreads} * kPerThread;

  static SEGSORT_DEVICE void clear(const Tables& tables) {
    for (const Lists& lists : tables.lists)
      for_each_index<kThreads>(lists.stretches, [&](i64 i) { lists.counts[i] = 0; });
  }

  // A faulty order may have any entries.
  static SEGSORT_DEVICE void list(const Job& job, const InOrder& given, Storage& storage) {
    const Team team = Team::of_block(&storage.team);
    const auto* numbers = simt::global(static_cast<const Stored*>(given.numbers));
    for (i64 first = simt::block_index() * kTile; first < given.items; first += simt::block_count() * kTile) {
      simt::trace(Path::kRanksByTheirOrder);
      const int count = int(lesser(given.items - first, kTile));
      Stripe<Stored, kPerThread> own;
      Stripe<Entry, kPerThread> entries;
      for_each_slot<kPerThread>(team,
                                [&](Slot slot) { own[slot.item] = numbers[first + lesser<int>(slot, count - 1)]; });
      for_each_slot<kPerThread>(team, [&](Slot slot) {
        const u64 position = given.order.integer_at(first + lesser<int>(slot, count - 1));
        entries[slot.item] = {u32(lesser<u64>(position, given.items - 1)),
                              own[slot.item] == given.outside ? 0 : Job::Ranks::doubled_of(own[slot.item])};
      });
      Splitter::add(lists_for(job, given.items), team, storage.splitter, 0, {0, count}, entries);
    }
  }

  // Moves the entries of long stretches to short ones, a tile at a time.
  static SEGSORT_DEVICE void split(const Tables& tables, Storage& storage) {
    const Lists& lists = tables.lists[kLong];
    const u32 last_place = low_bits(lists.bits);
    const Team team = Team::of_block(&storage.team);
    for (i64 first = simt::block_index() * kTile; first >> lists.bits < lists.stretches;
         first += simt::block_count() * kTile) {
      const i64 left = i64{simt::global(lists.counts)[first >> lists.bits]} - (first & last_place);
      const int count = simt::uniform(int(clamp<i64>(left, 0, kTile)));
      if (count == 0) continue;
      simt::trace(Path::kRanksByLongStretches);
      const u64* listed = simt::global(lists.entries + first);
      Stripe<Entry, kPerThread> entries;
      for_each_slot<kPerThread>(team, [&](Slot slot) {
        entries[slot.item] = simt::bit_cast<Entry>(simt::load_if(slot < count, listed + slot, u64{0}));
        entries[slot.item].offset &= last_place;
      });
      Splitter::add(tables.lists[kShort], team, storage.splitter, first & ~i64{last_place}, {0, count}, entries);
    }
  }

  static SEGSORT_DEVICE void put_together(const Job& job, const Lists& lists, Storage& storage) {
    const Team team = Team::of_block<kThreads>();
    for (i64 stretch = simt::block_index(); stretch < lists.stretches; stretch += simt::block_count()) {
      const int count = simt::uniform(int(lesser<u32>(simt::global(lists.counts)[stretch], kStretch)));
      if (count == 0) continue;
      simt::trace(Path::kRanksByStretches);
      clear_words<kItems>(team, storage.doubled_ranks);
      team.sync();
      const u64* entries = simt::global(lists.entries + stretch * kStretch);
#pragma unroll kPolicy.entries_in_flight
      for (int i = team.thread(); i < count; i += kThreads) {
        const auto entry = simt::bit_cast<Entry>(entries[i]);
        storage.doubled_ranks[entry.offset % kStretch] = entry.doubled_rank;
      }
      team.sync();
      auto* ranks = simt::global(Job::Ranks::array(job.args()) + stretch * kStretch);
      const InOrder& given = job.params.place.in_order;
      const int written = int(clamp<i64>(given.items - stretch * kStretch, 0, kStretch));
      for_each_slot<kItems>(team, [&](int slot) {
        const u32 doubled = storage.doubled_ranks[slot];
        simt::store_if(doubled != 0 || slot < written, ranks + slot,
                       doubled != 0 ? Job::Ranks::stored(doubled) : Stored(given.outside));
      });
      simt::sync_warp();
    }
  }
};

}  // namespace segsort::place
