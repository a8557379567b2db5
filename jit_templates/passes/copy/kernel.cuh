// Serves segsort_copy. It is the same program in every handle, and so is its own entry point.
#pragma once

#include "passes/copy/sweep.cuh"
#include "passes/copy/turned.cuh"

namespace segsort::copy {

struct Entry {
  using Argument = copy::Argument;

  union Storage {
    TurnedTile::Storage turned;
    Sweep::Storage sweep;
  };

  static constexpr int kThreads = copy::kThreads;
  static constexpr int kResidentBlocks = kResidentThreads / kThreads;

  static SEGSORT_DEVICE void run(const Argument& argument, Storage& storage) {
    const Copy* copy = argument.copies;
    if (argument.sweeps) return Sweep(*copy, argument.axes).run(storage.sweep);
    i64 tiles_before = 0;
    for (i64 number = simt::block_index(); number < argument.tiles; number += simt::block_count()) {
      while (number - tiles_before >= copy->tiles) tiles_before += (copy++)->tiles;
      const Axis* const axes = argument.axes + copy->first_axis;
      if (copy->tile_width_bits != 0) {
        const TurnedTile tile(*copy, axes, number - tiles_before);
        with_unit<8>(copy->unit_size, [&]<class Unit>(Unit) { tile.move<Unit>(storage.turned); });
      } else {
        StraightTile(*copy, axes, (number - tiles_before) * kStraightTiles + i64{simt::warp_index()} * kStraightTile)
            .move();
      }
    }
  }
};

}  // namespace segsort::copy
