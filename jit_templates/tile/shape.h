// The size of a tile.
#pragma once

#include "basics.h"

namespace segsort {

// A block's threads, and the shared memory that each slot of its tile has for a key, a value and a 32-bit word.
struct TileShape {
  int threads;
  int items_per_thread;
  int key_bytes;
  int value_bytes;
  bool values_replace_keys;  // one buffer serves first the keys, then the values

  constexpr int slots() const { return threads * items_per_thread; }
  constexpr int slots_per_warp() const { return kWarpSize * items_per_thread; }
  constexpr TileShape of_one_warp() const {
    return {kWarpSize, items_per_thread, key_bytes, value_bytes, values_replace_keys};
  }
  constexpr int item_bytes() const {
    return values_replace_keys ? greater(key_bytes, value_bytes) : key_bytes + value_bytes;
  }
  constexpr int bytes() const { return slots() * (item_bytes() + int{sizeof(u32)}); }
};

}  // namespace segsort
