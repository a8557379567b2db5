// A column is the keys or the values of a source. All reading of items goes through one.
#pragma once

#include "io/cell.cuh"
#include "io/operator.cuh"

namespace segsort {

// Items in an array or, in the input, from the user's reader if there is one.
template <class ItemType, class Reader, Role kItsRole>
struct Column {
  using Item = ItemType;
  static constexpr Role kRole = kItsRole;
  static constexpr bool kIsPositions = false;
  static constexpr bool kHasReader = Reader::kExists;

  const Arguments& args;
  const Item* items;
  bool is_input;

  // A computed column has no array.
  SEGSORT_DEVICE bool is_computed() const { return Reader::kExists && is_input; }
  SEGSORT_DEVICE Item compute(i64 index) const { return read_element<Reader, Item>(args, items, index); }

  SEGSORT_DEVICE Item operator[](i64 index) const { return is_computed() ? compute(index) : items[index]; }

  // Returns use(the address of the item). A stored one is not copied, since an operator may look at little of it.
  template <class Use>
  SEGSORT_DEVICE auto with_item(i64 index, Use use) const {
    if (!is_computed()) return use(static_cast<const void*>(items + index));
    const auto item = untyped(compute(index));
    return use(static_cast<const void*>(&item));
  }

  // What is written for a cell that was read.
  static SEGSORT_DEVICE Cell<Item> passed_on(Cell<Item> cell) { return cell; }
};

// The three ways to count an argsort's positions. `where` is a layout or an anchor (io/layout.cuh), and of_first()
// is the position of a segment's first item.
struct InArray {
  template <class Where>
  static SEGSORT_DEVICE i64 position(const RowArguments& /*rows*/, const Where& where, int slot, int from) {
    return where.index_in_array(slot, from);
  }
  static SEGSORT_DEVICE i64 of_first(const RowArguments& /*rows*/, i64 begin) { return begin; }
  static SEGSORT_DEVICE i64 origin(i64 /*segment_begin*/) { return 0; }
};

struct InRow : InArray {
  template <class Where>
  static SEGSORT_DEVICE i64 position(const RowArguments& rows, const Where& where, int slot, int from) {
    return of_first(rows, where.index_in_array(slot, from));
  }
  static SEGSORT_DEVICE i64 of_first(const RowArguments& rows, i64 begin) {
    return begin - rows.row_of(begin) * rows.length;
  }
};

struct InSegment {
  template <class Where>
  static SEGSORT_DEVICE i64 position(const RowArguments& /*rows*/, const Where& where, int slot, int from) {
    return where.index_in_segment(slot, from);
  }
  static SEGSORT_DEVICE i64 of_first(const RowArguments& /*rows*/, i64 /*begin*/) { return 0; }
  static SEGSORT_DEVICE i64 origin(i64 segment_begin) { return segment_begin; }
};

// An argsort's values. They are made when items leave the input, and are stored like any others from there on.
template <class Item, class CountingType>
struct PositionColumn : Column<Item, NoOperator, kValues> {
  using Counting = CountingType;
  static constexpr bool kIsPositions = true;

  // A pass that does not know where its items' segment begins makes positions as if at 0. A later one that knows says
  // so here, and they are mended as they are passed on.
  i64 segment_begin;

  SEGSORT_DEVICE Cell<Item> passed_on(Cell<Item> cell) const {
    return cell - Cell<Item>(Counting::origin(segment_begin));
  }
};

// Whether the column's items are made from their positions here, so that nothing is read.
template <class AnyColumn>
SEGSORT_DEVICE bool makes_positions(const AnyColumn& column) {
  return AnyColumn::kIsPositions && column.is_input;
}

}  // namespace segsort
