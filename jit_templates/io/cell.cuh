// Items, and the cells that hold them. A narrow item is kept in registers and on chip as a cell: the low bytes of an
// unsigned integer. A wide one stays in global memory until its place is known.
#pragma once

#include "description.h"
#include "simt/simt.cuh"

namespace segsort {

inline constexpr int kWidestUnit = 16;

// Items are only ever moved, so their size and alignment are all that the kernels know of their type. A unit is the
// widest access that the alignment allows.
template <int kSize, int kAlignment>
struct alignas(kAlignment) Bytes {
  static constexpr int kUnitSize = lesser(kAlignment, kWidestUnit);
  static constexpr int kUnits = kSize / kUnitSize;
  static constexpr int kCellSize = Footprint{kSize, kAlignment}.cell_size();
  static constexpr bool kIsNarrow = kCellSize > 0;
  static constexpr int kUnitsInCell = kIsNarrow ? kUnits : 0;
  using Unit = Unsigned<kUnitSize>;

  Unit units[kUnits];
};

// For a wide item, a stand-in that is never used.
template <class Item>
using Cell = Unsigned<Item::kIsNarrow ? Item::kCellSize : 4>;

template <class Item>
SEGSORT_DEVICE Cell<Item> cell_of(const Item& item) {
  Cell<Item> cell = 0;
#pragma unroll
  for (int i = 0; i < Item::kUnitsInCell; ++i) cell |= Cell<Item>(item.units[i]) << 8 * Item::kUnitSize * i;
  return cell;
}

template <class Item>
SEGSORT_DEVICE typename Item::Unit unit_of(Cell<Item> cell, int i) {
  return typename Item::Unit(cell >> 8 * Item::kUnitSize * i);
}

template <Reuse kReuse = Reuse::kLikely, class Item>
SEGSORT_DEVICE Cell<Item> load_cell_if(bool condition, const Item* source, Cell<Item> otherwise) {
  Item item;
#pragma unroll
  for (int i = 0; i < Item::kUnitsInCell; ++i) {
    item.units[i] = simt::load_if<kReuse>(condition, source->units + i, unit_of<Item>(otherwise, i));
  }
  return cell_of(item);
}

template <Reuse kReuse = Reuse::kLikely, class Item>
SEGSORT_DEVICE void store_cell_if(bool condition, Item* target, Cell<Item> cell) {
#pragma unroll
  for (int i = 0; i < Item::kUnitsInCell; ++i)
    simt::store_if<kReuse>(condition, target->units + i, unit_of<Item>(cell, i));
}

// The cell is there after simt::wait_for_copies().
template <Reuse kReuse = Reuse::kLikely, class Item>
SEGSORT_DEVICE void fetch_cell_if(bool condition, Cell<Item>* target, const Item* source) {
  if constexpr (Item::kUnitSize < 4) {
    *target = load_cell_if<kReuse>(condition, source, 0);
  } else {
#pragma unroll
    for (int i = 0; i < Item::kUnitsInCell; ++i) {
      simt::copy_async_if<kReuse>(condition, reinterpret_cast<typename Item::Unit*>(target) + i, source->units + i);
    }
  }
}

}  // namespace segsort
