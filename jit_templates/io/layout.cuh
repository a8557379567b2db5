// A layout says where the slots of a tile are in the arrays. It takes a slot as `first + step`, in the two parts that
// block/slots.cuh explains.
//   kItems                        the slots of each thread
//   kAfterReads, kAfterWrites     whether the items are worth keeping in the cache
//   holds(first, step)            whether the slot has an item
//   source(array, first, step)    where that is read from
//   some_index(first, step)       the same as an index; for an empty slot, that of another item of the tile
//   keeps(first, step)            whether the item that ends in the slot is written
//   target(array, first, step)    where that is written to
//   index_in_array(slot, from)    the position of the item that went from slot `from` to `slot`
//   index_in_segment(slot, from)  the same, from the start of its segment
// A layout whose items are sorted also tells each thread about its row:
//   sequence(team)                the slots that are sorted together with the row
//   sums(team, value)             the sums of a value over the threads of that sequence
//   destination(team)             where the sequence goes
#pragma once

#include "block/slots.cuh"

namespace segsort {

// The item of a source that offsets count from.
struct Anchor {
  i64 begin;
  i64 offset_in_segment = 0;

  SEGSORT_DEVICE i64 index_in_array(int /*slot*/, int from) const { return begin + from; }
  SEGSORT_DEVICE i64 index_in_segment(int /*slot*/, int from) const { return offset_in_segment + from; }
};

struct Destination {
  i64 segment;  // its index, if the sequence is a whole segment
  i64 target;
  int kept;
};

// The layout of consecutive items. Unless told otherwise, all are kept, and go to the same indices of the sink.
template <int kItemsPerThread>
struct Span : Anchor {
  static constexpr int kItems = kItemsPerThread;
  static constexpr Reuse kAfterReads = Reuse::kLikely;
  static constexpr Reuse kAfterWrites = Reuse::kLikely;

  int length;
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

  SEGSORT_DEVICE Sequence sequence(const Team& /*team*/) const { return {0, length, length}; }
  static SEGSORT_DEVICE Sums<int> sums(const Team& team, int value) { return team.sums(value); }
  SEGSORT_DEVICE Destination destination(const Team& /*team*/) const { return to; }
};

// For items that are read for the last time, and should leave the cache to others.
template <class Layout, Reuse kWritten>
struct Streamed : Layout {
  static constexpr Reuse kAfterReads = Reuse::kNone;
  static constexpr Reuse kAfterWrites = kWritten;
};

// The layout for reading a column. It differs only where a tile has items of several rows (passes/plan/bin_layout.cuh).
template <class Layout, class AnyColumn>
SEGSORT_DEVICE const Layout& as_stored(const Layout& layout, const AnyColumn& /*column*/) {
  return layout;
}

// For a slot of this thread's stripe.
template <class Layout>
SEGSORT_DEVICE bool holds(const Layout& layout, Slot slot) {
  return layout.holds(slot.first, slot.step());
}

template <class Layout>
SEGSORT_DEVICE bool keeps(const Layout& layout, Slot slot) {
  return layout.keeps(slot.first, slot.step());
}

// Visits the slots of this thread's stripe, each with the place in an array that it is read from, or written to.
template <class Layout, class T, class Visit>
SEGSORT_DEVICE void for_each_source(const Team& team, const Layout& layout, T* array, Visit visit) {
  if constexpr (requires { layout.for_each_source(team, array, visit); }) {
    layout.for_each_source(team, array, visit);
  } else {
    for_each_slot<Layout::kItems>(team, [&](Slot slot) { visit(slot, layout.source(array, slot.first, slot.step())); });
  }
}

template <class Layout, class T, class Visit>
SEGSORT_DEVICE void for_each_target(const Team& team, const Layout& layout, T* array, Visit visit) {
  for_each_slot<Layout::kItems>(team, [&](Slot slot) { visit(slot, layout.target(array, slot.first, slot.step())); });
}

}  // namespace segsort
