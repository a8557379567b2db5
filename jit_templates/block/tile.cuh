// A tile is the items that a team has on chip, and the moves between them and global memory.
//
// A layout says where the tile's slots are in the arrays:
//   holds(slot)           whether the slot has an item
//   source(slot)          the index that it is read from
//   target(slot)          the index that the item which ends in the slot is written to
//   position(slot, from)  argsort's value for the item that went from slot `from` to `slot`
#pragma once

#include "block/team.cuh"
#include "keys/prefix.cuh"

namespace segsort {

constexpr int kItemsPerThread = kBlock.items_per_thread;
constexpr int kSlotsPerWarp = kWarpSize * kItemsPerThread;

using Key = Unsigned<kKeySize>;
using ValueUnit = Value::Unit;

template <int kSlots>
struct TileStorage {
  static constexpr int kValueOffset = kBlock.values_replace_keys ? 0 : kBlock.key_bytes;
  static constexpr int kValueEnd = kValueOffset + kBlock.value_bytes;
  static constexpr int kWordOffset = kValueEnd > kBlock.key_bytes ? kValueEnd : kBlock.key_bytes;

  alignas(16) char bytes[kSlots * (kWordOffset + sizeof(u32))];
};

// The arrays that a tile is read from and written to.
struct Route {
  const Arrays& arrays;
  Place from;
  Place to;

  SEGSORT_DEVICE const Key* source_keys() const { return simt::global(static_cast<const Key*>(arrays.keys[from])); }
  SEGSORT_DEVICE Key* target_keys() const { return simt::global(static_cast<Key*>(arrays.keys[to])); }
  SEGSORT_DEVICE const ValueUnit* source_values() const {
    return simt::global(static_cast<const ValueUnit*>(arrays.values[from]));
  }
  SEGSORT_DEVICE ValueUnit* target_values() const { return simt::global(static_cast<ValueUnit*>(arrays.values[to])); }

  // Argsort makes its values up on the first trip.
  SEGSORT_DEVICE bool reads_values() const { return kHasValues && (kIndex == Index::kNone || from != kInput); }
};

// Starts `count` elements on their way into the L2 cache, with the threads of a warp or block a line each.
template <class T>
SEGSORT_DEVICE void prefetch_elements(const T* elements, int count, int thread, int threads) {
  constexpr int kLine = 128 / sizeof(T);
#pragma unroll 1
  for (int i = thread * kLine; i < count; i += threads * kLine) simt::prefetch(elements + i);
}

class Tile {
 public:
  Team team;
  Image* keys;  // as read, zero-extended
  u32* words;   // in the end, the low bits of words[s] are the slot that the item for slot s came from

  // The team's share of the storage starts at slot `base`.
  template <int kSlots>
  SEGSORT_DEVICE Tile(const Team& owner, TileStorage<kSlots>& storage, int base)
      : team(owner),
        keys(reinterpret_cast<Image*>(storage.bytes + base * (kBlock.values_replace_keys ? storage.kWordOffset : kBlock.key_bytes))),
        words(reinterpret_cast<u32*>(storage.bytes + kSlots * storage.kWordOffset) + base),
        values_(kBlock.values_replace_keys
                    ? reinterpret_cast<ValueUnit*>(keys)
                    : reinterpret_cast<ValueUnit*>(storage.bytes + kSlots * kBlock.key_bytes + base * kBlock.value_bytes)) {}

  // In moves, a warp has consecutive slots, and its lanes take them in turn.
  SEGSORT_DEVICE int slot(int i) const { return team.warp() * kSlotsPerWarp + team.lane() + i * kWarpSize; }

  template <class Layout, class Visit>
  SEGSORT_DEVICE void for_each_item(const Layout& layout, Visit visit) const {
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
      if (layout.holds(slot(i))) visit(i, slot(i));
    }
  }

  // Starts to fetch the keys. They are there after simt::wait_for_copies().
  template <class Layout>
  SEGSORT_DEVICE void fetch_keys(const Layout& layout, const Route& route) const {
    const Key* source = route.source_keys();
    for_each_item(layout, [&](int, int at) {
      if constexpr (sizeof(Key) == sizeof(Image)) {
        simt::copy_async(reinterpret_cast<Key*>(keys + at), source + layout.source(at));
      } else {
        keys[at] = source[layout.source(at)];
      }
    });
  }

  // Likewise the values, if they have room of their own.
  template <class Layout>
  SEGSORT_DEVICE void fetch_values_early(const Layout& layout, const Route& route) const {
    if (!kBlock.values_replace_keys && route.reads_values()) fetch_values(layout, route);
  }

  // The writes need a barrier after the words' writing and the wait for what was fetched.
  template <class Layout>
  SEGSORT_DEVICE void write_keys(const Layout& layout, const Route& route, u32 origin_mask) const {
    Key* target = route.target_keys();
    for_each_item(layout, [&](int, int at) { target[layout.target(at)] = Key(keys[words[at] & origin_mask]); });
  }

  template <class Layout>
  SEGSORT_DEVICE void write_values(const Layout& layout, const Route& route, u32 origin_mask) const {
    if constexpr (!kHasValues) return;
    if constexpr (Value::kUnits > 1) return write_wide_values(layout, route, origin_mask);
    ValueUnit* target = route.target_values();
    if (!route.reads_values()) {
      return for_each_item(layout, [&](int, int at) {
        target[layout.target(at)] = ValueUnit(layout.position(at, int(words[at] & origin_mask)));
      });
    }
    if constexpr (kBlock.values_replace_keys) {
      team.sync();
      fetch_values(layout, route);
      simt::wait_for_copies();
      team.sync();
    }
    for_each_item(layout, [&](int, int at) { target[layout.target(at)] = values_[words[at] & origin_mask]; });
  }

 private:
  template <class Layout>
  SEGSORT_DEVICE void fetch_values(const Layout& layout, const Route& route) const {
    const ValueUnit* source = route.source_values();
    for_each_item(layout, [&](int, int at) { simt::copy_async(values_ + at, source + layout.source(at)); });
  }

  // Visits units [0, kUnits) of each item, neighbouring lanes taking neighbouring units.
  template <int kUnits, class Layout, class Visit>
  SEGSORT_DEVICE void for_each_unit(const Layout& layout, Visit visit) const {
#pragma unroll 4
    for (int i = team.lane(); i < kSlotsPerWarp * kUnits; i += kWarpSize) {
      const int at = team.warp() * kSlotsPerWarp + i / kUnits;
      if (layout.holds(at)) visit(at, i % kUnits);
    }
  }

  // Values of several units go straight to their places. In place, they pass through the chip a slice at a time.
  template <class Layout>
  SEGSORT_DEVICE void write_wide_values(const Layout& layout, const Route& route, u32 origin_mask) const {
    constexpr int kUnits = Value::kUnits;
    constexpr int kRoom = kBlock.value_bytes / Value::kUnitSize;
    constexpr int kSlice = kRoom < 1 ? 1 : kRoom < kUnits ? kRoom : kUnits;
    const ValueUnit* source = route.source_values();
    ValueUnit* target = route.target_values();
    if (source != target) {
      return for_each_unit<kUnits>(layout, [&](int at, int unit) {
        target[layout.target(at) * kUnits + unit] = source[layout.source(int(words[at] & origin_mask)) * kUnits + unit];
      });
    }
    for (int first = 0; first < kUnits; first += kSlice) {
      team.sync();
      for_each_unit<kSlice>(layout, [&](int at, int unit) {
        if (first + unit >= kUnits) return;
        simt::copy_async(values_ + at * kSlice + unit, source + layout.source(at) * kUnits + first + unit);
      });
      simt::wait_for_copies();
      team.sync();
      for_each_unit<kSlice>(layout, [&](int at, int unit) {
        if (first + unit >= kUnits) return;
        target[layout.target(at) * kUnits + first + unit] = values_[(words[at] & origin_mask) * kSlice + unit];
      });
    }
  }

  ValueUnit* values_;
};

}  // namespace segsort
