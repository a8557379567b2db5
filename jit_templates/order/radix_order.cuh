// The order of all keys that have no comparator:
//   key -> Project, if the user gave one -> Bits (order/bit_range.cuh) -> scalar -> Encoding -> radix key
// Ties go by input position.
#pragma once

#include "io/mover.cuh"
#include "order/sense.h"

namespace segsort {

template <class Key, class Project, class Bits, class EncodingType, class NullsType>
struct RadixOrder {
  using Encoding = EncodingType;
  using Nulls = NullsType;
  using RadixKey = typename Encoding::RadixKey;
  using Scalar = RadixKey;

  // What a tile holds of each key: all of a narrow one, and of a wide one only the scalar.
  using KeyCell = Choose<Key::kIsNarrow, Cell<Key>, Scalar>;

  static constexpr bool kHasRadixKeys = true;
  static constexpr bool kCallsOperator = Project::kExists;  // which must be shown neither nulls nor empty slots

  const Arguments& args;

  SEGSORT_DEVICE Encoding encoding() const { return encoding_for<Encoding>(args.sense); }

  // For a cell that holds a key.
  SEGSORT_DEVICE Scalar scalar_of(KeyCell cell) const {
    if constexpr (!Key::kIsNarrow) {
      return cell;
    } else if constexpr (Project::kExists) {
      const auto key = untyped(cell);
      return project(&key);
    } else {
      return Scalar(Bits::of(Whole(cell)));
    }
  }

  // For any cell that load() gave. An empty slot gets the last scalar. A null's scalar is arbitrary; the projection is
  // not called for it.
  SEGSORT_DEVICE Scalar scalar_of(KeyCell cell, bool is_key) const {
    return is_key || kKeysAreScalars ? scalar_of(cell) : encoding().last_scalar();
  }

  template <class Keys>
  SEGSORT_DEVICE Scalar scalar_at(const Keys& keys, i64 index) const {
    if constexpr (Project::kExists) {
      return keys.with_item(index, [&](const void* key) { return project(key); });
    } else {
      return scalar_of(cell_of(keys[index]));
    }
  }

  template <class Keys>
  SEGSORT_DEVICE RadixKey radix_key_at(const Keys& keys, i64 index) const {
    return encoding().encode(scalar_at(keys, index));
  }

  template <class Keys>
  SEGSORT_DEVICE bool are_equal(const Keys& keys, i64 earlier, i64 later) const {
    return radix_key_at(keys, earlier) == radix_key_at(keys, later);
  }

  // The keys of this thread's stripe, as a tile holds them. With nulls, `has_key` has a bit for each item that may be
  // projected.
  template <class Layout, class Keys, int kItems = Layout::kItems>
  SEGSORT_DEVICE Stripe<KeyCell, kItems> load(const Team& team, const Layout& layout, const Keys& keys,
                                              u32 has_key = ~0U) const {
    if constexpr (Key::kIsNarrow) {
      return Mover(keys).load(team, layout, KeyCell(encoding().last_scalar()));
    } else {
      Stripe<KeyCell, kItems> cells;
      for_each_slot<kItems>(team, [&](Slot slot) {
        const bool skipped = Nulls::kExist && (has_key >> slot.item & 1) == 0;
        cells[slot.item] = skipped ? 0 : scalar_at(keys, as_stored(layout, keys).some_index(slot.first, slot.step()));
      });
      return cells;
    }
  }

 private:
  using Whole = typename Bits::Whole;
  static constexpr bool kKeysAreScalars = !Project::kExists && Bits::kAreAll;

  SEGSORT_DEVICE Scalar project(const void* key) const {
    return Scalar(Bits::of(Project::template call<Whole>(args, key)));
  }
};

}  // namespace segsort
