// A team's share of shared memory: for each slot a key, a value and a 32-bit word.
#pragma once

#include "block/slots.cuh"
#include "io/cell.cuh"
#include "policy.h"

namespace segsort {

template <class KeyCell, class ValueCell, TileShape kTileShape>
struct Tile {
  static constexpr TileShape kShape = kTileShape;

  // For all teams of a block.
  struct Storage {
    alignas(16) char bytes[kShape.bytes()];
  };

  Team team;
  KeyCell* keys;
  ValueCell* values;
  u32* words;  // in the end, the low bits of words[s] are the origin of the item for slot s

  // The team's share starts at slot `base` of the storage.
  SEGSORT_DEVICE Tile(const Team& owner, Storage& storage, int base = 0) : team(owner) {
    constexpr bool kShared = kShape.values_replace_keys;
    char* const all_values = storage.bytes + (kShared ? 0 : kShape.slots() * kShape.key_bytes);
    keys = reinterpret_cast<KeyCell*>(storage.bytes + base * (kShared ? kShape.item_bytes() : kShape.key_bytes));
    values = reinterpret_cast<ValueCell*>(all_values + base * (kShared ? kShape.item_bytes() : kShape.value_bytes));
    words = simt::shared(reinterpret_cast<u32*>(storage.bytes + kShape.slots() * kShape.item_bytes()) + base);
  }
};

template <class Job, TileShape kShape>
using TileFor = Tile<typename Job::Order::KeyCell, Cell<typename Job::Value>, kShape>;

}  // namespace segsort
