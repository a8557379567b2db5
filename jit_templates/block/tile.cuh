// A tile is the items that a team has on chip, and the moves between them and global memory.
//
// A layout says where the tile's slots are in the arrays. It takes a slot in two parts, since a constant step from a
// thread's first slot costs nothing.
//   holds(first, step)          whether the slot has an item
//   source(array, first, step)  where that is read from
//   target(array, first, step)  where the item that ends in the slot is written to
//   position(slot, from)        argsort's value for the item that went from slot `from` to `slot`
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

// Consecutive items, which stay where they are.
struct Span {
  i64 begin;
  int length;

  SEGSORT_DEVICE bool holds(int first, int step) const { return step < length - first; }

  template <class T>
  SEGSORT_DEVICE T* source(T* array, int first, int step) const {
    return simt::global(array + begin + first) + step;
  }
  template <class T>
  SEGSORT_DEVICE T* target(T* array, int first, int step) const {
    return source(array, first, step);
  }

  SEGSORT_DEVICE i64 position(int /*slot*/, int from) const { return kIndex == Index::kInArray ? begin + from : from; }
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

// Starts up to kPerThread elements for each thread of the team on their way into the L2 cache.
template <int kPerThread, class T>
SEGSORT_DEVICE void prefetch_elements(const T* elements, int count, const Team& team) {
  constexpr int kLine = 128 / sizeof(T);
#pragma unroll
  for (int round = 0; round * kLine < kPerThread; ++round) {
    const int index = (round * team.threads() + team.thread()) * kLine;
    if (index < count) simt::prefetch(elements + index);
  }
}

// One of a thread's slots in a move.
struct Slot {
  int first;
  int item;  // which of the thread's

  SEGSORT_DEVICE int step() const { return item * kWarpSize; }
  SEGSORT_DEVICE operator int() const { return first + step(); }

  template <class Layout>
  SEGSORT_DEVICE bool held_in(const Layout& layout) const {
    return layout.holds(first, step());
  }
};

class Tile {
 public:
  Team team;
  Image* keys;  // as read, zero-extended
  u32* words;   // in the end, the low bits of words[s] are the slot that the item for slot s came from

  // The team's share of the storage starts at slot `base`.
  template <int kSlots>
  SEGSORT_DEVICE Tile(const Team& owner, TileStorage<kSlots>& storage, int base)
      : team(owner),
        keys(reinterpret_cast<Image*>(storage.bytes +
                                      base * (kBlock.values_replace_keys ? storage.kWordOffset : kBlock.key_bytes))),
        words(reinterpret_cast<u32*>(storage.bytes + kSlots * storage.kWordOffset) + base),
        values_(kBlock.values_replace_keys ? reinterpret_cast<ValueUnit*>(keys)
                                           : reinterpret_cast<ValueUnit*>(storage.bytes + kSlots * kBlock.key_bytes +
                                                                          base * kBlock.value_bytes)) {}

  // In moves, a warp has consecutive slots, and its lanes take them in turn. The lane is read anew for each move, or
  // the compiler would keep all the slots, and whether they are held, in registers from one move to the next.
  SEGSORT_DEVICE int first_slot() const { return team.warp * kSlotsPerWarp + lane_index(); }

  template <class Visit>
  SEGSORT_DEVICE void for_each_slot(Visit visit) const {
    const int first = first_slot();
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) visit(Slot{first, i});
  }

  template <class Layout>
  SEGSORT_DEVICE Image load_key(const Layout& layout, const Route& route, Slot slot, Image otherwise) const {
    return simt::load_if(slot.held_in(layout), layout.source(route.source_keys(), slot.first, slot.step()),
                         Key(otherwise));
  }

  // Starts to fetch the keys. They are there after simt::wait_for_copies().
  template <class Layout>
  SEGSORT_DEVICE void fetch_keys(const Layout& layout, const Route& route) const {
    if constexpr (sizeof(Key) == sizeof(Image)) {
      fetch(layout, reinterpret_cast<Key*>(keys), route.source_keys());
    } else {
      for_each_slot([&](Slot slot) { keys[slot] = load_key(layout, route, slot, 0); });
    }
  }

  // Writes element(slot) for each item. Empty slots compute theirs too, so that no branch separates the reads.
  template <class Layout, class T, class Element>
  SEGSORT_DEVICE void write(const Layout& layout, T* target, Element element) const {
    for_each_slot([&](Slot slot) {
      simt::store_if(slot.held_in(layout), layout.target(target, slot.first, slot.step()), T(element(slot)));
    });
  }

  // Likewise the values, if they have room of their own.
  template <class Layout>
  SEGSORT_DEVICE void fetch_values_early(const Layout& layout, const Route& route) const {
    if (!kBlock.values_replace_keys && route.reads_values()) fetch(layout, values_, route.source_values());
  }

  // If they have not, they are fetched after the keys' writing, which is then better served by the cache.
  SEGSORT_DEVICE void prefetch_late_values(const Route& route, i64 begin, int count) const {
    if (kBlock.values_replace_keys && Value::kUnits == 1 && route.reads_values()) {
      prefetch_elements<kItemsPerThread>(route.source_values() + begin, count, team);
    }
  }

  // The writes need a barrier after the words' writing and the wait for what was fetched.
  template <class Layout>
  SEGSORT_DEVICE void write_keys(const Layout& layout, const Route& route, u32 origin_mask) const {
    write(layout, route.target_keys(), [&](int slot) { return keys[words[slot] & origin_mask]; });
  }

  template <class Layout>
  SEGSORT_DEVICE void write_values(const Layout& layout, const Route& route, u32 origin_mask) const {
    if constexpr (!kHasValues) return;
    if constexpr (Value::kUnits > 1) return write_wide_values(layout, route, origin_mask);
    ValueUnit* target = route.target_values();
    if (!route.reads_values()) {
      return write(layout, target, [&](int slot) { return layout.position(slot, int(words[slot] & origin_mask)); });
    }
    if constexpr (kBlock.values_replace_keys) {
      team.sync();
      fetch(layout, values_, route.source_values());
      simt::wait_for_copies();
      team.sync();
    }
    write(layout, target, [&](int slot) { return values_[words[slot] & origin_mask]; });
  }

 private:
  template <class Layout, class T>
  SEGSORT_DEVICE void fetch(const Layout& layout, T* buffer, const T* source) const {
    for_each_slot([&](Slot slot) {
      simt::copy_async_if(slot.held_in(layout), buffer + slot, layout.source(source, slot.first, slot.step()));
    });
  }

  // Visits units [0, kUnits) of each item, neighbouring lanes taking neighbouring units.
  template <int kUnits, class Layout, class Visit>
  SEGSORT_DEVICE void for_each_unit(const Layout& layout, Visit visit) const {
#pragma unroll 4
    for (int i = team.lane; i < kSlotsPerWarp * kUnits; i += kWarpSize) {
      const int at = team.warp * kSlotsPerWarp + i / kUnits;
      if (layout.holds(at, 0)) visit(at, i % kUnits);
    }
  }

  // Values of several units go straight to their places. In place, they pass through the chip a slice at a time.
  template <class Layout>
  SEGSORT_DEVICE void write_wide_values(const Layout& layout, const Route& route, u32 origin_mask) const {
    constexpr int kUnits = Value::kUnits;
    constexpr int kRoom = kBlock.value_bytes / Value::kUnitSize;
    constexpr int kSlice = kRoom < 1 ? 1 : kRoom < kUnits ? kRoom : kUnits;
    const auto* source = reinterpret_cast<const Value*>(route.source_values());
    auto* target = reinterpret_cast<Value*>(route.target_values());
    if (source != target) {
      return for_each_unit<kUnits>(layout, [&](int slot, int unit) {
        layout.target(target, slot, 0)->units[unit] =
            layout.source(source, int(words[slot] & origin_mask), 0)->units[unit];
      });
    }
    for (int first = 0; first < kUnits; first += kSlice) {
      team.sync();
      for_each_unit<kSlice>(layout, [&](int slot, int unit) {
        simt::copy_async_if(first + unit < kUnits, values_ + slot * kSlice + unit,
                            layout.source(source, slot, 0)->units + first + unit);
      });
      simt::wait_for_copies();
      team.sync();
      for_each_unit<kSlice>(layout, [&](int slot, int unit) {
        simt::store_if(first + unit < kUnits, layout.target(target, slot, 0)->units + first + unit,
                       values_[(words[slot] & origin_mask) * kSlice + unit]);
      });
    }
  }

  ValueUnit* values_;
};

}  // namespace segsort
