// Where a pass puts its items: a spare copy, or the caller's output.
#pragma once

#include "io/arguments.h"
#include "io/cell.cuh"

namespace segsort {

// Validity takes what the caller asked to know of the nulls (io/validity.cuh). With Ranks (io/ranks.cuh), a whole
// segment that is sorted on chip gives only those. With Columns (order/columns.cuh), the output has an array for each.
template <class Key, class Value, bool kOutputHasKeys, class Validity, class RanksType, class ColumnsType>
struct BasicSink {
  using Ranks = RanksType;
  using Columns = ColumnsType;

  const Arguments& args;
  Place place;

  SEGSORT_DEVICE bool takes_keys() const { return kOutputHasKeys || place != kOutput; }
  SEGSORT_DEVICE Key* keys() const { return simt::global(static_cast<Key*>(args.keys[place])); }
  SEGSORT_DEVICE Value* values() const { return simt::global(static_cast<Value*>(args.values[place])); }
  SEGSORT_DEVICE Validity validity() const { return {args}; }

  // An output that no item goes to. Values other than positions are left alone.
  template <bool kValuesArePositions>
  SEGSORT_DEVICE void write_unused(i64 index, const Key& key) const {
    if constexpr (!Columns::kExists) {
      if (takes_keys()) keys()[index] = key;
    }
    write_unused_of<Columns, kValuesArePositions>(index, [](auto column) { return column.fill(); });
  }

  // The same for any columns, of which each gets key_for(column).
  template <class AnyColumns, bool kValuesArePositions, class KeyFor>
  SEGSORT_DEVICE void write_unused_of(i64 index, KeyFor key_for) const {
    if constexpr (AnyColumns::kExists) {
      if (takes_keys())
        AnyColumns::for_each(args, [&](auto column) { store_cell_if(true, column.output() + index, key_for(column)); });
    }
    if constexpr (kValuesArePositions) store_cell_if(true, values() + index, ~Cell<Value>{0});
  }
};

}  // namespace segsort
