// A tile is the items that a team has on chip, each in a slot. A layout says where the slots are in the arrays. It
// takes a slot in two parts, since a constant step from a thread's first slot costs nothing.
//   kItems                      the slots of each thread
//   holds(first, step)          whether the slot has an item
//   source(array, first, step)  where that is read from
//   some_index(first, step)     the same as an index; for an empty slot, that of another item of the tile
//   keeps(first, step)          whether the item that ends in the slot is written
//   target(array, first, step)  where that is written to
//   position(slot, from)        argsort's value for the item that went from slot `from` to `slot`
// A layout whose items are sorted also tells each thread of its row, the consecutive slots that it has in a sort:
//   sequence(team)              the slots that are sorted together with the row
//   sums(team, value)           the sums of a value over the threads of that sequence
//   destination(team)           where the sequence goes
#pragma once

#include "block/team.cuh"

namespace segsort {

constexpr int kItemsPerThread = kBlock.items_per_thread;
constexpr int kSlotsPerWarp = kWarpSize * kItemsPerThread;

// One of a thread's slots in a move.
struct Slot {
  int first;
  int item;  // which of the thread's

  SEGSORT_DEVICE int step() const { return item * kWarpSize; }
  SEGSORT_DEVICE operator int() const { return first + step(); }

  template <class Layout>
  SEGSORT_DEVICE bool held_in(const Layout& layout) const {
    return layout.holds(first, step());
  }
};

// In moves, a warp has consecutive slots, and its lanes take them in turn. The lane is read anew for each move, or the
// compiler would keep all the slots, and whether they are held, in registers from one move to the next.
template <int kItems = kItemsPerThread>
SEGSORT_DEVICE int first_slot(const Team& team) {
  return team.warp * kWarpSize * kItems + lane_index();
}

template <int kItems = kItemsPerThread, class Visit>
SEGSORT_DEVICE void for_each_slot(const Team& team, Visit visit) {
  const int first = first_slot<kItems>(team);
#pragma unroll
  for (int i = 0; i < kItems; ++i) visit(Slot{first, i});
}

// The sequence that a thread helps to sort. A team may hold several side by side.
struct Sequence {
  int begin;  // its slots in the tile
  int end;
  int span;  // at least the length of every sequence of the team, and the same for all its threads
};

struct Destination {
  i64 segment;  // if the sequence is a whole one
  i64 target;
  int kept;
};

// Consecutive items. Except in top-k, they stay where they are.
struct Span {
  static constexpr int kItems = kItemsPerThread;

  i64 begin;
  int length;
  i64 first_position = 0;
  Destination to{0, begin, length};

  SEGSORT_DEVICE bool holds(int first, int step) const { return step < length - first; }
  SEGSORT_DEVICE bool keeps(int first, int step) const { return step < to.kept - first; }
  SEGSORT_DEVICE i64 some_index(int first, int step) const { return begin + lesser(first + step, length - 1); }

  template <class T>
  SEGSORT_DEVICE T* source(T* array, int first, int step) const {
    return simt::global(array + begin + first) + step;
  }
  template <class T>
  SEGSORT_DEVICE T* target(T* array, int first, int step) const {
    return simt::global(array + to.target + first) + step;
  }

  SEGSORT_DEVICE i64 position(int /*slot*/, int from) const { return first_position + from; }

  SEGSORT_DEVICE Sequence sequence(const Team& /*team*/) const { return {0, length, length}; }
  static SEGSORT_DEVICE Sums<int> sums(const Team& team, int value) { return team.sums(value); }
  SEGSORT_DEVICE Destination destination(const Team& /*team*/) const { return to; }
};

}  // namespace segsort
