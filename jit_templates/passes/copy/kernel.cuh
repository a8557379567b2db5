// Serves segsort_copy. It is the same program in every handle, and so is its own entry point.
#pragma once

#include "passes/copy/straight.cuh"
#include "passes/copy/turned.cuh"

namespace segsort::copy {

struct Entry {
  using Argument = copy::Argument;
  using Storage = TurnedTile::Storage;

  static constexpr int kThreads = copy::kThreads;
  static constexpr int kResidentBlocks = kResidentThreads / kThreads;

  static SEGSORT_DEVICE void run(const Argument& argument, Storage& storage) {
    const Copy* copy = argument.copies;
    i64 tiles_before = 0;
    for (i64 number = simt::block_index(); number < argument.tiles; number += simt::block_count()) {
      while (number - tiles_before >= copy->tiles) tiles_before += (copy++)->tiles;
      const Axis* const axes = argument.axes + copy->first_axis;
      if (copy->tile_width_bits != 0) {
        const TurnedTile tile(*copy, axes, number - tiles_before);
        with_unit<8>(copy->unit_size, [&]<class Unit>(Unit) { tile.move<Unit>(storage); });
      } else {
        const StraightTile tile(*copy, axes, number - tiles_before);
        with_unit<16>(copy->unit_size, [&]<class Unit>(Unit) { tile.move<Unit>(); });
      }
    }
  }
};

}  // namespace segsort::copy
