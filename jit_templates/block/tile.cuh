// A team's share of shared memory, and the trip of its items from their source, through there, to their target.
#pragma once

#include "block/gather.cuh"
#include "block/moves.cuh"
#include "keys/key_cell.cuh"

namespace segsort {

constexpr int kValueOffset = kBlock.values_replace_keys ? 0 : kBlock.key_bytes;
constexpr int kWordOffset =
    kValueOffset + kBlock.value_bytes > kBlock.key_bytes ? kValueOffset + kBlock.value_bytes : kBlock.key_bytes;

template <int kSlots>
struct TileStorage {
  alignas(16) char bytes[kSlots * (kWordOffset + sizeof(u32))];
};

struct Tile {
  Team team;
  KeyCell* keys;
  Cell<Value>* values;
  u32* words;  // in the end, the low bits of words[s] are the slot that the item for slot s came from

  // The team's share of the storage starts at slot `base`.
  template <int kSlots>
  SEGSORT_DEVICE Tile(const Team& owner, TileStorage<kSlots>& storage, int base) : team(owner) {
    constexpr bool kShared = kBlock.values_replace_keys;
    keys = reinterpret_cast<KeyCell*>(storage.bytes + base * (kShared ? kWordOffset : kBlock.key_bytes));
    values = reinterpret_cast<Cell<Value>*>(storage.bytes + kSlots * kValueOffset +
                                            base * (kShared ? kWordOffset : kBlock.value_bytes));
    words = reinterpret_cast<u32*>(storage.bytes + kSlots * kWordOffset) + base;
  }
};

// This thread's keys, as the tile would hold them. With nulls, `has_key` has a bit for each item that is to be
// projected.
template <class Layout, int kItems = Layout::kItems>
SEGSORT_DEVICE Items<KeyCell, kItems> load_key_cells(const Team& team, const Layout& layout, const KeyColumn& keys,
                                                     u32 has_key = ~0U) {
  if constexpr (kIsNarrow<Key>) {
    return Moves(team, layout, keys).load(KeyCell(last_ordinal()));
  } else {
    Items<KeyCell, kItems> cells;
    for_each_slot<kItems>(team, [&](Slot slot) {
      const bool skipped = kNullable && (has_key >> slot.item & 1) == 0;
      cells[slot.item] = skipped ? 0 : ordinal_at(keys, layout.some_index(slot.first, slot.step()));
    });
    return cells;
  }
}

// What is fetched is there after simt::wait_for_copies(). The writes need that, then a barrier.
template <class Layout>
struct Trip {
  const Tile& tile;
  const Layout& layout;
  const Route& route;
  bool sparse = false;  // so few items are kept that they are read again from their source, and no others' values

  SEGSORT_DEVICE auto keys() const { return Moves(tile.team, layout, route.keys()); }
  SEGSORT_DEVICE auto values() const { return Moves(tile.team, layout, route.values()); }

  SEGSORT_DEVICE void fetch_keys() const {
    if constexpr (kIsNarrow<Key>) keys().fetch(tile.keys);
  }

  // Values with no room of their own are fetched after the keys' writing.
  SEGSORT_DEVICE void fetch_values_early() const {
    if (!kBlock.values_replace_keys && route.reads_values() && !sparse) values().fetch(tile.values);
  }

  SEGSORT_DEVICE void prefetch_late_values(i64 begin, int count) const {
    if (kBlock.values_replace_keys && route.reads_values() && !sparse)
      prefetch_items(route.values(), begin, count, tile.team);
  }

  // For a tile with one sequence.
  SEGSORT_DEVICE void write_sparse(u32 origin_mask) const {
    const Destination to = layout.destination(tile.team);
    const i64 begin = layout.some_index(0, 0);
    gather(tile.team, route, {begin, layout.position(0, 0), to.target, to.kept},
           [&](int slot) { return int(tile.words[slot] & origin_mask); });
  }

  SEGSORT_DEVICE void write_keys(u32 origin_mask) const {
    const auto origin = [&](int slot) { return int(tile.words[slot] & origin_mask); };
    if (!route.writes_keys()) return;
    if constexpr (kIsNarrow<Key>) {
      keys().write([&](int slot) { return tile.keys[origin(slot)]; });
    } else {
      keys().template move_wide<kWordOffset>(origin, tile.keys);
    }
  }

  SEGSORT_DEVICE void write_values(u32 origin_mask) const {
    const auto origin = [&](int slot) { return int(tile.words[slot] & origin_mask); };
    if constexpr (!kIsNarrow<Value>) {
      values().template move_wide<kWordOffset>(origin, tile.values);
    } else if (route.reads_values()) {
      if constexpr (kBlock.values_replace_keys) {
        tile.team.sync();
        values().fetch(tile.values);
        simt::wait_for_copies();
        tile.team.sync();
      }
      values().write([&](int slot) { return tile.values[origin(slot)] - Cell<Value>(route.rebase); });
    } else if constexpr (kHasValues) {
      values().write([&](int slot) { return layout.position(slot, origin(slot)); });
    }
  }
};

}  // namespace segsort
