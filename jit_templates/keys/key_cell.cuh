// What a tile holds of each key, and how keys are compared.
#pragma once

#include "items/route.cuh"
#include "keys/image.cuh"

namespace segsort {

// Of a wide key, a tile holds only the ordinal.
using KeyCell = Choose<kIsNarrow<Key>, Cell<Key>, Image>;

SEGSORT_DEVICE Image project(const Params& params, const void* key) {
  return call<Project, Unsigned<kOrdinalSize>>(params, key);
}

// For a cell that holds an item.
SEGSORT_DEVICE Image ordinal_of(const Params& params, KeyCell cell) {
  if constexpr (!Project::kExists || !kIsNarrow<Key>) return Image(cell);
  const auto key = untyped(cell);
  return project(params, &key);
}

// For any cell: an empty slot gets the last ordinal, which with no projection it was loaded with.
SEGSORT_DEVICE Image ordinal_of(const Params& params, KeyCell cell, bool held) {
  return held || !Project::kExists ? ordinal_of(params, cell) : last_ordinal();
}

SEGSORT_DEVICE Image ordinal_at(const KeyColumn& keys, i64 index) {
  if constexpr (!Project::kExists) return Image(cell_of(keys.is_computed() ? keys.compute(index) : keys.source[index]));
  return keys.with_item(index, [&](const void* key) { return project(keys.params, key); });
}

// The user's comparator, with the direction applied.
SEGSORT_DEVICE bool comes_before(const Params& params, const void* a, const void* b) {
  return call<Less, u8>(params, kDescending ? b : a, kDescending ? a : b) != 0;
}

}  // namespace segsort
