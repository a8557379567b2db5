// Which slots of a tile have keys. The others are counted too, in buckets after the keys', which is cheaper than a
// branch around each atomic.
#pragma once

#include "block/slots.cuh"

namespace segsort {

struct KeysInFirstSlots {
  int keys;

  SEGSORT_DEVICE bool has_key(Slot slot) const { return slot.step() < keys - slot.first; }
  SEGSORT_DEVICE bool fills(int slots) const { return slots <= keys; }
};

struct KeysInAnySlots {
  int keys;
  u32 in_stripe;  // a bit for each slot of this thread's stripe that has a key

  SEGSORT_DEVICE bool has_key(Slot slot) const { return simt::has_bit(in_stripe, slot.item); }
  static SEGSORT_DEVICE bool fills(int /*slots*/) { return false; }
};

// An index after the keys', for this lane's empty slots. If there is room, it is in a later row and no other lane's.
template <int kItems>
SEGSORT_DEVICE int index_of_empty(const Team& team, int keys) {
  return lesser(round_up<u32>(keys, kItems) + lane_index(), u32(team.threads() * kItems - 1));
}

// Sets the elements of this thread's stripe that have no key. Most warps have none.
template <int kItems, int kStride>
SEGSORT_DEVICE void set_empty(const Team& team, const auto& occupancy, Row<u32, kItems, kStride>& stripe, u32 value) {
  if (occupancy.fills((team.warp + 1) * kWarpSize * kItems)) return;
  for_each_slot<kItems>(team, [&](Slot slot) { simt::set_if(!occupancy.has_key(slot), stripe[slot.item], value); });
}

}  // namespace segsort
