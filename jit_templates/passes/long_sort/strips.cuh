// A strip is what one tile has of some neighbouring buckets. A task gathers strips, and lays them end to end in the
// order of their tiles, which keeps equal keys in their order.
#pragma once

#include "io/layout.cuh"
#include "passes/long_sort/policy.h"

namespace segsort::long_sort {

// Where the strips of neighbouring tiles start and end, in the tables of the ring or of a coarse range.
struct StripTable {
  const u16* starts;
  int to_ends;
  int tile_stride;
  int first_tile;
  int tiles;  // after which their numbers start again from 0
  int strips;
  int skipped;  // items, before the task's first

  // The same tiles may be passed again, for later buckets.
  int repeats = 1;
  int repeat_stride = 0;
};

// Says where each slot of a task is read from.
template <Policy kPolicy>
class StripMap {
  static constexpr int kItems = kPolicy.tile.items_per_thread;

 public:
  SEGSORT_DEVICE int source_of(int slot) const { return shift_of(groups_[group_of(slot)], slot) + slot; }

  // For this thread's stripe: each slot's source, less its step.
  SEGSORT_DEVICE Stripe<int, kItems> sources_of(const Team& team) const {
    Stripe<int, kItems> sources;
    Row<Group, 2> two;
    for_each_slot<kItems>(team, [&](Slot slot) {
      if (slot.item % 2 == 0) two = Row<Group, 2>::load(groups_ + team.warp * (kItems + 1) + slot.item);
      sources[slot.item] = shift_of(two[slot.item % 2], slot.first) + slot.first;
    });
    return sources;
  }

  // For a warp: maps so many slots.
  SEGSORT_DEVICE void make(const StripTable& table, int slots) {
    const int lane = lane_index();
    for (int i = lane; i < kGroups; i += kWarpSize) groups_[i].starts = 0;
    simt::sync_warp();
    int filled = -table.skipped;
    int listed = 0;
    const int all = table.strips * table.repeats;
    const u32 per_strip = table.repeats > 1 ? (1 << 20) / table.strips + 1 : 0;  // of a repeat, in units of 2^-20
#pragma unroll 1
    for (int first = 0; first < all && filled < slots; first += kInFlight * kWarpSize) {
      const auto repeat_of = [&](int i) { return int((first + i * kWarpSize + lane) * per_strip >> 20); };
      const auto tile_of = [&](int i) {
        const u32 tile = table.first_tile + first + i * kWarpSize + lane - repeat_of(i) * table.strips;
        return int(lesser(tile, tile - table.tiles));
      };
      u16 starts[kInFlight];
      u16 ends[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const bool exists = first + i * kWarpSize + lane < all;
        const u16* start = table.starts + (tile_of(i) * table.tile_stride + repeat_of(i) * table.repeat_stride);
        starts[i] = simt::load_if(exists, start, u16{0});
        ends[i] = simt::load_if(exists, start + table.to_ends, u16{0});
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        if (first + i * kWarpSize >= all) break;
        const int length = ends[i] - starts[i];
        const int end = filled + warp_inclusive_sum(length, lane);
        const int slot = greater(end - length, 0);
        const bool has_slots = slot < lesser(end, slots);
        const u32 lanes = simt::ballot(has_slots);
        if (has_slots) {
          const int source = tile_of(i) * kPolicy.capacity() + starts[i];
          shifts_[listed + count_before(lanes, lane)] = source - (end - length);
          simt::atomic_or(&groups_[group_of(slot)].starts, 1U << slot % kWarpSize);
        }
        filled = broadcast(end, kWarpSize - 1);
        listed += simt::popcount(lanes);
      }
    }
    simt::sync_warp();
    count_earlier_strips(lane);
  }

 private:
  static constexpr int kInFlight = kPolicy.strips_in_flight;

  // A warp has one group more than it needs, so that it can read two at a time. An odd number for each lane of the
  // scout keeps those apart in the banks.
  static constexpr int kGroupsPerLane = ceil_div(kPolicy.tile.threads / kWarpSize * (kItems + 1), kWarpSize) | 1;
  static constexpr int kGroups = kGroupsPerLane * kWarpSize;
  static_assert(kItems % 2 == 1);

  // Of 32 slots.
  struct alignas(8) Group {
    u32 starts;   // a bit for each where a strip does
    int earlier;  // the index of the last strip that starts before them
  };

  static SEGSORT_DEVICE u32 group_of(u32 slot) { return slot / kWarpSize + slot / (kWarpSize * kItems); }

  SEGSORT_DEVICE int shift_of(const Group& group, int slot) const {
    return shifts_[group.earlier + simt::popcount(group.starts << (~slot & (kWarpSize - 1)))];
  }

  SEGSORT_DEVICE void count_earlier_strips(int lane) {
    Group* own = groups_ + lane * kGroupsPerLane;
    int counts[kGroupsPerLane];
    int sum = 0;
#pragma unroll
    for (int i = 0; i < kGroupsPerLane; ++i) sum += counts[i] = simt::popcount(own[i].starts);
    int earlier = warp_inclusive_sum(sum, lane) - sum - 1;
#pragma unroll
    for (int i = 0; i < kGroupsPerLane; earlier += counts[i++]) own[i].earlier = earlier;
  }

  alignas(16) Group groups_[kGroups];
  int shifts_[kPolicy.most_strips];  // from a strip's slots to their sources
};

// The layout (io/layout.cuh) of strips, whose sources count from `begin`.
template <Policy kPolicy>
struct Strips : Span<kPolicy.tile.items_per_thread> {
  static constexpr int kItems = kPolicy.tile.items_per_thread;

  const StripMap<kPolicy>* map;

  // Looked up once for keys and values, and before their reads. A copy to shared memory that follows a read of it
  // takes four instructions.
  Stripe<int, kItems> sources;

  SEGSORT_DEVICE i64 some_index(int first, int step) const {
    return this->begin + map->source_of(lesser(first + step, this->length - 1));
  }

  template <class T>
  SEGSORT_DEVICE T* source(T* array, int first, int step) const {
    return simt::global(array + this->begin) + map->source_of(first + step);
  }

  template <class T, class Visit>
  SEGSORT_DEVICE void for_each_source(const Team& team, T* array, Visit visit) const {
    T* const first = simt::global(array + this->begin);
    for_each_slot<kItems>(team,
                          [&](Slot slot) { visit(slot, simt::global(first + sources[slot.item]) + slot.step()); });
  }
};

}  // namespace segsort::long_sort
