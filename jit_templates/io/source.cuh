// Where a pass takes its items from: the caller's input, or a spare copy.
#pragma once

#include "io/column.cuh"

namespace segsort {

// Keys and Values are columns. Validity says which items of the input are null (io/validity.cuh).
template <class KeyColumn, class ValueColumn, bool kWithValues, class Validity>
struct BasicSource {
  using Keys = KeyColumn;
  using Values = ValueColumn;
  static constexpr bool kHasValues = kWithValues;

  const Arguments& args;
  Place place;
  i64 segment_begin = 0;  // see PositionColumn
  i64 row = 0;            // that is read, if the input has rows. Its arrays are shifted to suit that row's indices.

  SEGSORT_DEVICE Keys keys() const { return {args, items<Keys>(args.keys), place == kInput}; }

  SEGSORT_DEVICE Values values() const {
    if constexpr (Values::kIsPositions) {
      return {{args, items<Values>(args.values), place == kInput}, segment_begin};
    } else {
      return {args, items<Values>(args.values), place == kInput};
    }
  }

  SEGSORT_DEVICE bool reads_values() const { return kHasValues && !makes_positions(values()); }

  // Only the input has nulls: the first pass to read a segment sets them apart.
  SEGSORT_DEVICE Validity validity() const { return {args}; }

 private:
  template <class AnyColumn, class Item = typename AnyColumn::Item>
  SEGSORT_DEVICE const Item* items(void* const* places) const {
    const i64 shift = place == kInput ? row * args.rows.gaps[AnyColumn::kRole] : 0;
    return simt::global(static_cast<const Item*>(places[place]) + shift);
  }
};

}  // namespace segsort
