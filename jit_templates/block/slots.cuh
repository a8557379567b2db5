// A tile is the items that a team has on chip, each in a slot. Threads divide the slots in two ways:
//   rows     thread t has the kItems consecutive slots from t * kItems, which suits sorting
//   stripes  a warp has consecutive slots, and its lanes take them in turn, which suits global memory
#pragma once

#include "block/team.cuh"
#include "thread/row.cuh"

namespace segsort {

// A slot of a thread's stripe. It stays in two parts, since a constant step from an address costs nothing.
struct Slot {
  int first;  // of the stripe
  int item;   // which of the thread's

  SEGSORT_DEVICE int step() const { return item * kWarpSize; }
  SEGSORT_DEVICE operator int() const { return first + step(); }
};

// An element for each slot of a thread's stripe, by Slot::item.
template <class T, int kItems>
using Stripe = Row<T, kItems, 1>;

// The lane is read anew each time, or the compiler would keep all the slots in registers from one use to the next.
template <int kItems>
SEGSORT_DEVICE int first_of_stripe(const Team& team) {
  return team.warp * kWarpSize * kItems + lane_index();
}

// Visits the slots of this thread's stripe.
template <int kItems, class Visit>
SEGSORT_DEVICE void for_each_slot(const Team& team, Visit visit) {
  const int first = first_of_stripe<kItems>(team);
#pragma unroll
  for (int i = 0; i < kItems; ++i) visit(Slot{first, i});
}

// The same for a long step on shared memory, of which a copy for each slot would take long to compile.
template <int kItems, class Visit>
SEGSORT_DEVICE void loop_over_slots(const Team& team, Visit visit) {
  const int first = first_of_stripe<kItems>(team);
#pragma unroll 2
  for (int i = 0; i < kItems; ++i) visit(Slot{first, i});
}

// Each warp zeroes the words of its slots.
template <int kItems>
SEGSORT_DEVICE void clear_words(const Team& team, u32* words) {
  constexpr int kAtOnce = 4;
  u32* own = words + team.warp * kWarpSize * kItems + kAtOnce * lane_index();
#pragma unroll
  for (int i = 0; i < kItems; i += kAtOnce) {
    if (i + kAtOnce <= kItems || kAtOnce * lane_index() < (kItems - i) * kWarpSize)
      Row<u32, kAtOnce>{}.store(own + i * kWarpSize);
  }
}

// Starts up to kPerThread elements for each thread of the team on their way into the L2 cache.
template <int kPerThread, class T>
SEGSORT_DEVICE void prefetch_array(const Team& team, const T* elements, int count) {
  constexpr int kLine = 128 / sizeof(T);
#pragma unroll
  for (int round = 0; round * kLine < kPerThread; ++round) {
    const int index = (round * team.threads() + team.thread()) * kLine;
    if (index < count) simt::prefetch(elements + index);
  }
}

// The slots that are sorted together with a thread's row. A team may hold several sequences side by side.
struct Sequence {
  int begin;
  int end;
  int span;  // at least the length of every sequence of the team, and the same for all its threads
};

}  // namespace segsort
