// The nulls of a tile. A sort treats their slots as empty, and leaves each sequence's keys at its front; the nulls are
// then put back in, in input order. Without nullable keys, all this costs nothing.
#pragma once

#include "block/tile.cuh"
#include "items/validity.cuh"

namespace segsort {

template <class Layout>
class TileNulls {
  static constexpr int kItems = Layout::kItems;

 public:
  SEGSORT_DEVICE explicit TileNulls(const Trip<Layout>& trip) : trip_(trip), team_(trip.tile.team) {}

  // Reads the masks, and writes the sequences' validity. Only whole segments come from the input, and have nulls.
  SEGSORT_DEVICE void find() {
    if (!kNullable || trip_.route.from != kInput) return;
    const Params& params = trip_.route.params;
    const Sequence all = items();
    in_row_ = null_bits<kItems>(params, trip_.layout.some_index(first(), 0), all.end - first());
    sums_ = trip_.layout.sums(team_, simt::popcount(in_row_));

    const Destination to = trip_.layout.destination(team_);
    if (first() < all.end) {
      SortedValidity<int>{to.segment, to.target, to.kept, all.end - all.begin, count()}.write(
          params, (first() - all.begin) / kItems, ceil_div(all.end - all.begin, kItems));
    }
  }

  // After find(): a bit for each of this thread's items in a move that is there and is not null.
  SEGSORT_DEVICE u32 keys_in_moves() const {
    const u32 in_row = ~in_row_ & low_bits(clamp(items().end - first(), 0, kItems));
    u32 keys = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const u32 slot = team_.lane + i * kWarpSize;
      const u32 owner = slot * ceil_div(1 << 16, kItems) >> 16;  // slot / kItems
      keys = keys >> 1 | simt::shuffle(in_row, int(owner)) >> (slot - owner * kItems) << 31;
    }
    return keys >> (32 - kItems);
  }

  // Of this thread's row.
  SEGSORT_DEVICE bool is_null(int i) const { return (in_row_ >> i & 1) != 0; }

  // In this thread's sequence.
  SEGSORT_DEVICE int count() const { return sums_.total; }

  // The slots of the sequence's keys, once those are at its front.
  SEGSORT_DEVICE Sequence keys() const {
    const Sequence all = items();
    return {all.begin, all.end - count(), all.span};
  }

  // The rest need a barrier before them, and end with one.

  // Closes the gaps that the nulls leave in a buffer with an element for each slot.
  template <class T>
  SEGSORT_DEVICE void remove_from(T* buffer) const {
    if (!any()) return;
    const auto row = Row<T, kItems>::load(buffer + first());
    team_.sync();
    for_each_key([&](int i, int place) { buffer[place] = row[i]; });
    team_.sync();
  }

  // The slots that remove_from() takes each element from. Past the keys they are arbitrary, but in the tile.
  SEGSORT_DEVICE void list_keys(u32* origins) const {
    const int end = keys().end;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (first() + i >= end) origins[first() + i] = first() + i;
    }
    for_each_key([&](int i, int place) { origins[place] = first() + i; });
    team_.sync();
  }

  // Puts the nulls back in among the sorted keys: row[i] is the element for null i of this thread's row.
  template <class T>
  SEGSORT_DEVICE void insert(T* buffer, const Row<T, kItems>& row) const {
    if (!any()) return;
    const Sequence sorted = keys();
    if constexpr (kNullsFirst) {
      const auto moved = Row<T, kItems>::load(buffer + first());
      team_.sync();
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        if (i < sorted.end - first()) buffer[first() + count() + i] = moved[i];
      }
    }
    T* place = buffer + (kNullsFirst ? sorted.begin : sorted.end) + sums_.before;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (is_null(i)) *place++ = row[i];
    }
    team_.sync();
  }

  SEGSORT_DEVICE void insert_origins() const {
    Row<u32, kItems> slots;
#pragma unroll
    for (int i = 0; i < kItems; ++i) slots[i] = first() + i;
    insert(trip_.tile.words, slots);
  }

  // For a buffer that holds convert(key) of each key. The nulls' keys are read again, before anything is written.
  template <class T, class Convert>
  SEGSORT_DEVICE void insert_keys(T* buffer, Convert convert) const {
    if (!any()) return;
    const KeyColumn column = trip_.route.keys();
    const i64 begin = trip_.layout.some_index(first(), 0);
    const Key* source = simt::global(column.source + begin);
    Row<T, kItems> row;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      row[i] = convert(!column.is_computed() ? load_cell_if(is_null(i), source + i, 0)
                       : is_null(i)          ? cell_of(column.compute(begin + i))
                                             : 0);
    }
    insert(buffer, row);
  }

 private:
  SEGSORT_DEVICE int first() const { return team_.thread() * kItems; }
  SEGSORT_DEVICE Sequence items() const { return trip_.layout.sequence(team_); }

  // The same for the whole team, since one with several sequences is a single warp.
  SEGSORT_DEVICE bool any() const { return kNullable && simt::ballot(count() > 0) != 0; }

  // Calls visit(i, its place among the keys) for each key of the row.
  template <class Visit>
  SEGSORT_DEVICE void for_each_key(Visit visit) const {
    const int held = items().end - first();
    int place = first() - sums_.before;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (i < held && !is_null(i)) visit(i, place++);
    }
  }

  const Trip<Layout>& trip_;
  const Team& team_;
  u32 in_row_ = 0;
  Sums<int> sums_{};
};

}  // namespace segsort
