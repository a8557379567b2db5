// Moves one column of a tile between global memory and the chip.
#pragma once

#include "block/layout.cuh"
#include "items/route.cuh"
#include "thread/row.cuh"

namespace segsort {

// A thread's elements in a move, by Slot::item.
template <class T, int kItems = kItemsPerThread>
using Items = Row<T, kItems, 1>;

// Starts up to kPerThread elements for each thread of the team on their way into the L2 cache.
template <int kPerThread, class T>
SEGSORT_DEVICE void prefetch_elements(const T* elements, int count, const Team& team) {
  constexpr int kLine = 128 / sizeof(T);
#pragma unroll
  for (int round = 0; round * kLine < kPerThread; ++round) {
    const int index = (round * team.threads() + team.thread()) * kLine;
    if (index < count) simt::prefetch(elements + index);
  }
}

template <class Column>
SEGSORT_DEVICE void prefetch_items(const Column& column, i64 begin, int count, const Team& team) {
  if constexpr (kIsNarrow<typename Column::Item>) {
    if (!column.is_computed()) prefetch_elements<kItemsPerThread>(column.source + begin, count, team);
  }
}

template <class Layout, class Column>
class Moves {
  static constexpr int kItems = Layout::kItems;
  using Item = typename Column::Item;
  using Unit = typename Item::Unit;

 public:
  SEGSORT_DEVICE Moves(const Team& team, const Layout& layout, const Column& column)
      : team_(team), layout_(layout), column_(column) {}

  // Empty slots get `otherwise`.
  SEGSORT_DEVICE Items<Cell<Item>, kItems> load(Cell<Item> otherwise) const {
    Items<Cell<Item>, kItems> cells;
    if (column_.is_computed()) {
      for_each_slot<kItems>(team_, [&](Slot slot) { cells[slot.item] = compute(slot); });
      for_each_slot<kItems>(
          team_, [&](Slot slot) { cells[slot.item] = slot.held_in(layout_) ? cells[slot.item] : otherwise; });
    } else {
      for_each_slot<kItems>(
          team_, [&](Slot slot) { cells[slot.item] = load_cell_if(slot.held_in(layout_), source(slot), otherwise); });
    }
    return cells;
  }

  // The cells are there after simt::wait_for_copies().
  SEGSORT_DEVICE void fetch(Cell<Item>* cells) const {
    if (column_.is_computed()) {
      // All are computed first, since a store between two calls would keep their loads from overlapping.
      Items<Cell<Item>, kItems> computed;
      for_each_slot<kItems>(team_, [&](Slot slot) { computed[slot.item] = compute(slot); });
      for_each_slot<kItems>(team_, [&](Slot slot) { cells[slot] = computed[slot.item]; });
    } else {
      for_each_slot<kItems>(team_,
                            [&](Slot slot) { fetch_cell_if(slot.held_in(layout_), cells + slot, source(slot)); });
    }
  }

  // Writes cell_for(slot) for each item that is kept. Other slots compute theirs too, so that no branch separates the
  // reads.
  template <class CellFor>
  SEGSORT_DEVICE void write(CellFor cell_for) const {
    for_each_slot<kItems>(team_, [&](Slot slot) {
      store_cell_if(layout_.keeps(slot.first, slot.step()), layout_.target(column_.target, slot.first, slot.step()),
                    Cell<Item>(cell_for(slot)));
    });
  }

  // Wide items go straight from source to target, each from the slot origin(slot). In place, where all are kept, they
  // pass through the buffer, which has kBufferBytes for each slot, a slice at a time.
  template <int kBufferBytes, class Origin>
  SEGSORT_DEVICE void move_wide(Origin origin, void* buffer) const {
    if (column_.is_computed()) {
      for_each_unit<1>([&](int slot, int) {
        *layout_.target(column_.target, slot, 0) = column_.compute(layout_.some_index(origin(slot), 0));
      });
    } else if (column_.source != column_.target) {
      for_each_unit<Item::kUnits>(
          [&](int slot, int unit) { target_units(slot)[unit] = source_units(origin(slot))[unit]; });
    } else {
      move_in_slices<kBufferBytes / Item::kUnitSize>(origin, static_cast<Unit*>(buffer));
    }
  }

 private:
  SEGSORT_DEVICE const Item* source(Slot slot) const { return layout_.source(column_.source, slot.first, slot.step()); }
  SEGSORT_DEVICE const Unit* source_units(int slot) const { return layout_.source(column_.source, slot, 0)->units; }
  SEGSORT_DEVICE Unit* target_units(int slot) const { return layout_.target(column_.target, slot, 0)->units; }

  // An empty slot reads some item again, since a branch around each call would keep their loads from overlapping.
  SEGSORT_DEVICE Cell<Item> compute(Slot slot) const {
    return cell_of(column_.compute(layout_.some_index(slot.first, slot.step())));
  }

  // Visits units [0, kUnits) of each item that is kept, neighbouring lanes taking neighbouring units.
  template <int kUnits, class Visit>
  SEGSORT_DEVICE void for_each_unit(Visit visit) const {
    constexpr int kUnrolled = kUnits > 1 ? 4 : 1;
#pragma unroll kUnrolled
    for (int i = team_.lane; i < kWarpSize * kItems * kUnits; i += kWarpSize) {
      const int slot = team_.warp * kWarpSize * kItems + i / kUnits;
      if (layout_.keeps(slot, 0)) visit(slot, i % kUnits);
    }
  }

  template <int kRoom, class Origin>
  SEGSORT_DEVICE void move_in_slices(Origin origin, Unit* buffer) const {
    constexpr int kUnits = Item::kUnits;
    constexpr int kSlice = kRoom < 1 ? 1 : kRoom < kUnits ? kRoom : kUnits;
    for (int first = 0; first < kUnits; first += kSlice) {
      team_.sync();
      for_each_unit<kSlice>([&](int slot, int unit) {
        simt::copy_async_if(first + unit < kUnits, buffer + slot * kSlice + unit, source_units(slot) + first + unit);
      });
      simt::wait_for_copies();
      team_.sync();
      for_each_unit<kSlice>([&](int slot, int unit) {
        simt::store_if(first + unit < kUnits, target_units(slot) + first + unit, buffer[origin(slot) * kSlice + unit]);
      });
    }
  }

  const Team& team_;
  const Layout& layout_;
  Column column_;
};

}  // namespace segsort
