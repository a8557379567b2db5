// Finds a copy's units in its arrays.
#pragma once

#include "block/team.cuh"
#include "passes/copy/tables.h"

namespace segsort::copy {

// Of the unit with this index, where the first axis counts quickest.
SEGSORT_DEVICE Offsets offsets_of(i64 index, const Axis* axes, int count) {
  Offsets offsets{};
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    const i64 rest = i + 1 < count ? index / axes[i].extent : 0;
    const i64 along = index - rest * axes[i].extent;
    offsets.from += along * axes[i].strides.from;
    offsets.to += along * axes[i].strides.to;
    offsets.positions += along * axes[i].strides.positions;
    index = rest;
  }
  return offsets;
}

// A negative position is a very large one.
SEGSORT_DEVICE u64 position_at(const Copy& copy, i64 offset) {
  return copy.position_size == 8 ? simt::global(static_cast<const u64*>(copy.positions))[offset]
                                 : simt::global(static_cast<const u32*>(copy.positions))[offset];
}

// Calls visit(Unit{}) with the unsigned integer of that size, which is at most kWidest.
template <int kWidest, class Visit>
SEGSORT_DEVICE void with_unit(int size, Visit visit) {
  if constexpr (kWidest > 1) {
    if (size < kWidest) return with_unit<kWidest / 2>(size, visit);
  }
  visit(Unsigned<kWidest>{});
}

}  // namespace segsort::copy
