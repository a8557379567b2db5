// Counts a chunk's keys by one digit.
#pragma once

#include "io/mover.cuh"
#include "passes/tally/digits.cuh"

namespace segsort::tally {

// Some thread calls take(digit, count) for each digit. `counts` is shared memory for those.
template <class Job>
SEGSORT_DEVICE void count_digits(const Job& job, const Team& team, u32* counts, const Work<Job>& work, Place place,
                                 int round, auto take) {
  using Digits = DigitsOf<Job>;
  constexpr int kItems = Job::kPolicy.tally.items_per_thread;
  const int slots = team.threads() * kItems;
  const auto keys = job.source_around(place, work.segment_begin).keys();
  for (int digit = team.thread(); digit < Digits::count(job); digit += team.threads()) counts[digit] = 0;
  team.sync();
  for (int done = 0; done < work.length; done += slots) {
    const Span<kItems> span{{work.segment_begin + work.offset + done}, lesser(work.length - done, slots)};
    const auto cells = job.order().load(team, span, keys);
    for_each_slot<kItems>(team, [&](Slot slot) {
      simt::atomic_add(counts + Digits::of(job, cells[slot.item], holds(span, slot), round), 1U);
    });
  }
  team.sync();

  // Empty slots have counted as the last key.
  const u32 of_last = Digits::of(job, job.order().encoding().last_scalar(), false, round);
  for (int digit = team.thread(); digit < Digits::count(job); digit += team.threads())
    take(digit, counts[digit] - (u32(digit) == of_last ? round_up(work.length, slots) - work.length : 0));
}

}  // namespace segsort::tally
