// Where items come from and where they go.
#pragma once

#include "items/cell.cuh"
#include "items/operators.cuh"

namespace segsort {

// The keys or the values on one trip.
template <class ItemType, class Reader>
struct Column {
  using Item = ItemType;

  const Params& params;
  const Item* source;
  Item* target;
  bool from_input;

  // Then there is no source array.
  SEGSORT_DEVICE bool is_computed() const { return Reader::kExists && from_input; }
  SEGSORT_DEVICE Item compute(i64 index) const { return call_reader<Reader, Item>(params, index); }

  // Returns use(the address of the item). A wide one is not copied, since an operator may look at little of it.
  template <class Use>
  SEGSORT_DEVICE auto with_item(i64 index, Use use) const {
    if (!is_computed()) return use(static_cast<const void*>(source + index));
    const auto item = untyped(compute(index));
    return use(static_cast<const void*>(&item));
  }
};

using KeyColumn = Column<Key, KeyReader>;
using ValueColumn = Column<Value, ValueReader>;

struct Route {
  const Params& params;
  Place from;
  Place to;
  i64 rebase = 0;  // taken off argsort's positions in the segment, if they were made as positions in the array

  SEGSORT_DEVICE KeyColumn keys() const { return column<KeyColumn>(params.arrays.keys); }
  SEGSORT_DEVICE ValueColumn values() const { return column<ValueColumn>(params.arrays.values); }

  SEGSORT_DEVICE bool writes_keys() const { return kWritesKeys || to != kOutput; }

  // Argsort makes its values up on the first trip.
  SEGSORT_DEVICE bool reads_values() const { return kHasValues && (kIndex == Index::kNone || from != kInput); }

  template <class C>
  SEGSORT_DEVICE C column(void* const* places) const {
    using Item = typename C::Item;
    return {params, simt::global(static_cast<const Item*>(places[from])), simt::global(static_cast<Item*>(places[to])),
            from == kInput};
  }
};

}  // namespace segsort
