// What a tile holds of each key, and how keys are compared.
#pragma once

#include "items/route.cuh"
#include "keys/image.cuh"

namespace segsort {

// Of a wide key, a tile holds only the ordinal.
using KeyCell = Choose<kIsNarrow<Key>, Cell<Key>, Image>;

// The key or its projection, before any bit range is taken.
using WholeOrdinal = Unsigned<kBitRange.size != 0 ? kBitRange.size : kOrdinalSize>;

SEGSORT_DEVICE Image ordinal_from(WholeOrdinal whole) {
  if constexpr (kBitRange.size == 0) return Image(whole);
  if constexpr (kBitRange.bits == 0) return 0;
  constexpr int kWholeBits = 8 * sizeof(WholeOrdinal);
  whole ^= WholeOrdinal{kBitRange.is_signed} << (kWholeBits - 1);
  // Up to drop the bits above the range, then down to drop those below it.
  constexpr int kAbove = (kWholeBits - kBitRange.first - kBitRange.bits) % kWholeBits;
  return Image(WholeOrdinal(whole << kAbove) >> (kWholeBits - kBitRange.bits) % kWholeBits);
}

SEGSORT_DEVICE Image project(const Params& params, const void* key) {
  return ordinal_from(call<Project, WholeOrdinal>(params, key));
}

// For a cell that holds an item.
SEGSORT_DEVICE Image ordinal_of(const Params& params, KeyCell cell) {
  if constexpr (!kIsNarrow<Key>) return Image(cell);
  if constexpr (!Project::kExists) return ordinal_from(WholeOrdinal(cell));
  const auto key = untyped(cell);
  return project(params, &key);
}

// For any cell: an empty slot gets the last ordinal, which if keys are their own it was loaded with. A null's means
// nothing, and is not projected.
SEGSORT_DEVICE Image ordinal_of(const Params& params, KeyCell cell, bool is_key) {
  return is_key || kOrdinalIsKey ? ordinal_of(params, cell) : last_ordinal();
}

SEGSORT_DEVICE Image ordinal_at(const KeyColumn& keys, i64 index) {
  if constexpr (Project::kExists)
    return keys.with_item(index, [&](const void* key) { return project(keys.params, key); });
  return ordinal_from(WholeOrdinal(cell_of(keys.is_computed() ? keys.compute(index) : keys.source[index])));
}

// The user's comparator, with the direction applied.
SEGSORT_DEVICE bool comes_before(const Params& params, const void* a, const void* b) {
  return call<Less, u8>(params, kDescending ? b : a, kDescending ? a : b) != 0;
}

SEGSORT_DEVICE bool comes_before(const KeyColumn& keys, i64 a, i64 b) {
  return keys.with_item(a, [&](const void* first) {
    return keys.with_item(b, [&](const void* second) { return comes_before(keys.params, first, second); });
  });
}

}  // namespace segsort
