// Takes the ranks of a tile, and appends each to the list of its stretch. They are first grouped on chip, so that
// neighbouring threads write to neighbouring places. The order within a list does not matter.
#pragma once

#include "block/slots.cuh"
#include "io/segments.cuh"
#include "passes/place/tables.h"
#include "policy.h"

namespace segsort::place {

SEGSORT_DEVICE bool is_among(Bounds<int> slots, int slot) {
  return u32(slot - slots.low) < u32(slots.high - slots.low);
}

// Those for a segment's ranks. There are none if it is so short or so long that they are better scattered.
template <class Job>
SEGSORT_DEVICE Lists lists_for(const Job& job, i64 length) {
  constexpr PlacePolicy kPolicy = Job::kPolicy.place;
  const auto fits = [&](int bits) { return length <= kPolicy.longest(bits); };
  const Tables& tables = job.params.place;
  const bool have_32_bits = !Job::kTraits.gives_unique() || job.args().num_items < i64{1} << 31;  // the doubled ranks
  if (length < Job::kPolicy.answer.tile_items() || !fits(tables.lists[kLong].bits) || !have_32_bits) return {};
  return fits(kPolicy.short_bits) ? tables.lists[kShort] : tables.lists[kLong];
}

template <PlacePolicy kPolicy, int kThreads, int kItems>
class Intake {
  static constexpr int kPerThread = kPolicy.most_stretches / kThreads;
  static constexpr u32 kBeyond = kPolicy.most_stretches - 1;

 public:
  // By the stretches that the segment touches.
  struct Storage {
    Entry entries[kThreads * kItems];
    u32 starts[kPolicy.most_stretches];     // first their counts
    u32 slot_zero[kPolicy.most_stretches];  // where slot 0 would go in the list, if its slots reached that far
  };

  // Takes the entries of these slots, up to the high one. Their offsets count from the index `begin`.
  static SEGSORT_DEVICE void add(const Lists& lists, const Team& team, Storage& storage, i64 begin, Bounds<int> slots,
                                 Stripe<Entry, kItems>& entries) {
    const int bits = lists.bits;
    const u32 last_place = low_bits(bits);
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) storage.starts[team.thread() * kPerThread + i] = 0;
    team.sync();
    for_each_slot<kItems>(team, [&](Slot slot) {
      // Other slots come last, in a stretch that the segment does not reach.
      u32& offset = entries[slot.item].offset;
      offset = is_among(slots, slot) ? offset + (u32(begin) & last_place) : kBeyond << bits;
      simt::atomic_add(&storage.starts[offset >> bits], 1U);
    });
    team.sync();
    reserve(team, storage, simt::global(lists.counts) + (begin >> bits));
    team.sync();
#pragma unroll
    for (const Entry& entry : entries.at)
      storage.entries[simt::atomic_add(&storage.starts[entry.offset >> bits], 1U)] = entry;
    team.sync();

    // Only overlapping segments can overfill a list.
    u64* listed = simt::global(lists.entries + (begin & ~i64{last_place}));
    for_each_slot<kItems>(team, [&](int slot) {
      const Entry entry = storage.entries[slot];
      const u32 at = lesser(storage.slot_zero[entry.offset >> bits] + slot, last_place);
      const bool exists = slot < slots.high - slots.low;
      simt::store_if(exists, listed + (exists ? (entry.offset & ~last_place) + at : 0), simt::bit_cast<u64>(entry));
    });
    team.sync();
  }

 private:
  // Turns the counts into slots, and takes as many places in each list.
  static SEGSORT_DEVICE void reserve(const Team& team, Storage& storage, u32* listed) {
    const int first = team.thread() * kPerThread;
    u32 counts[kPerThread];
    u32 earlier[kPerThread];
    u32 own = 0;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      counts[i] = storage.starts[first + i];
      earlier[i] = counts[i] > 0 && u32(first + i) < kBeyond ? simt::atomic_add(listed + first + i, counts[i]) : 0;
      own += counts[i];
    }
    u32 start = team.exclusive_sum(own);
#pragma unroll
    for (int i = 0; i < kPerThread; start += counts[i++]) {
      storage.starts[first + i] = start;
      storage.slot_zero[first + i] = earlier[i] - start;
    }
  }
};

}  // namespace segsort::place
