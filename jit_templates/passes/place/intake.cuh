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

template <class Job>
class Intake {
  static constexpr PlacePolicy kPolicy = Job::kPolicy.place;
  static constexpr int kThreads = Job::kPolicy.answer.threads;
  static constexpr int kItems = Job::kPolicy.answer.items_per_thread;
  static constexpr int kPerThread = kPolicy.most_stretches / kThreads;
  static constexpr int kBeyond = kPolicy.most_stretches - 1;

 public:
  // By the stretches that the segment touches.
  struct Storage {
    Entry entries[kThreads * kItems];
    u32 starts[kPolicy.most_stretches];     // first their counts
    u32 slot_zero[kPolicy.most_stretches];  // where slot 0 would go in the list, if the stretch's slots reached that
                                            // far
  };

  static SEGSORT_DEVICE bool takes(const Job& job, const Segment& segment) {
    const Tables& tables = job.params.place;
    return tables.counts != nullptr && segment.length >= kThreads * kItems &&
           segment.length <= kPolicy.longest(tables.stretch_bits);
  }

  // Takes the entries of these slots, up to the high one. Their offsets count from the start of the segment.
  static SEGSORT_DEVICE void add(const Job& job, const Team& team, Storage& storage, const Segment& segment,
                                 Bounds<int> slots, Stripe<Entry, kItems>& entries) {
    const int bits = job.params.place.stretch_bits;
    const u32 last_place = low_bits(bits);
    const i64 first_stretch = segment.begin >> bits;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) storage.starts[team.thread() * kPerThread + i] = 0;
    team.sync();
    for_each_slot<kItems>(team, [&](Slot slot) {
      // Other slots come last, in a stretch that the segment does not reach.
      u32& offset = entries[slot.item].offset;
      offset = is_among(slots, slot) ? offset + (u32(segment.begin) & last_place) : u32{kBeyond} << bits;
      simt::atomic_add(&storage.starts[offset >> bits], 1U);
    });
    team.sync();
    reserve(team, storage, simt::global(job.params.place.counts) + first_stretch);
    team.sync();
#pragma unroll
    for (const Entry& entry : entries.at)
      storage.entries[simt::atomic_add(&storage.starts[entry.offset >> bits], 1U)] = entry;
    team.sync();

    // Only overlapping segments can overfill a list.
    u64* lists = simt::global(job.params.place.entries + (first_stretch << bits));
    for_each_slot<kItems>(team, [&](int slot) {
      const Entry entry = storage.entries[slot];
      const u32 at = lesser(storage.slot_zero[entry.offset >> bits] + slot, last_place);
      const bool exists = slot < slots.high - slots.low;
      simt::store_if(exists, lists + (exists ? (entry.offset & ~last_place) + at : 0), simt::bit_cast<u64>(entry));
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
      earlier[i] = counts[i] > 0 && first + i < kBeyond ? simt::atomic_add(listed + first + i, counts[i]) : 0;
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
