// Counts a chunk's keys by one byte.
#pragma once

#include "grid/chunks.cuh"
#include "io/mover.cuh"
#include "passes/tally/tables.h"

namespace segsort::tally {

template <class Job>
SEGSORT_DEVICE u32 digit_of(const Job& job, typename Job::Order::KeyCell cell, bool is_key, int round) {
  return Job::Order::Encoding::encode(job.order().scalar_of(cell, is_key)) >> kDigitBits * round & (kDigits - 1);
}

// Each of the first kDigits threads returns the count of its digit. `counts` is shared memory for those.
template <class Job>
SEGSORT_DEVICE u32 count_digits(const Job& job, const Team& team, u32* counts, const Chunk<Tally>& chunk, Place place,
                                int round) {
  constexpr int kItems = Job::kPolicy.tally.items_per_thread;
  const int slots = team.threads() * kItems;
  const auto keys = job.source_around(place, chunk.array.begin).keys();
  const int length = int(chunk.end() - chunk.begin());
  if (team.thread() < kDigits) counts[team.thread()] = 0;
  team.sync();
  for (int done = 0; done < length; done += slots) {
    const Span<kItems> span{{chunk.array.begin + chunk.begin() + done}, lesser(length - done, slots)};
    const auto cells = job.order().load(team, span, keys);
    for_each_slot<kItems>(team, [&](Slot slot) {
      simt::atomic_add(counts + digit_of(job, cells[slot.item], holds(span, slot), round), 1U);
    });
  }
  team.sync();

  // Empty slots have counted as the last key.
  const u32 of_last =
      Job::Order::Encoding::encode(Job::Order::Encoding::last_scalar()) >> kDigitBits * round & (kDigits - 1);
  const u32 empty = u32(team.thread()) == of_last ? round_up(length, slots) - length : 0;
  return team.thread() < kDigits ? counts[team.thread()] - empty : 0;
}

}  // namespace segsort::tally
