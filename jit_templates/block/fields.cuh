// Small numbers that are packed into one integer have runs of bits between them that all keys share. Joined without
// those, they spread as evenly as the numbers themselves.
#pragma once

#include "block/slots.cuh"

namespace segsort {

template <class Key>
class Fields {
 public:
  // Each warp gives a sample, whose halves must both suggest fields. Those differ only if faulty segments overlap, and
  // the warps must agree even then. key_in(slot) gives the key in a slot of this thread's stripe. It holds barriers.
  template <int kItems>
  static SEGSORT_DEVICE Fields find(const Team& team, const auto& occupancy, Key sample, auto key_in) {
    const Key first = broadcast(sample, 0);
    const auto in_lanes = [&](int parity) { return warp_or(lane_index() % 2 == parity ? sample ^ first : 0); };
    if (!team.any(Fields(in_lanes(0) & in_lanes(1)).are_packed())) return Fields(0);
    Key varying = 0;
    for_each_slot<kItems>(team, [&](Slot slot) { varying |= occupancy.has_key(slot) ? key_in(slot) ^ first : 0; });
    varying = warp_or(varying);
    if (team.warps > 1 && team.lane == 0) team.posted<Key>(team.warp) = varying;
    team.sync();
    if (team.warps > 1) varying = team.posted<Key>(lesser(team.lane, team.warps - 1));
    return Fields(warp_or(varying));
  }

  // Whether there are several, which fit a code. Wider ones are more likely the bits of an outlier.
  SEGSORT_DEVICE bool are_packed() const {
    const Key starts = bits_ & ~(bits_ << 1);
    return simt::ballot((starts & (starts - 1)) != 0 && width() <= lesser<int>(32, 8 * sizeof(Key) - 8)) != 0;
  }

  SEGSORT_DEVICE int width() const {
    int bits = 0;
#pragma unroll
    for (const u32 part : simt::bit_cast<Registers<Key>>(bits_).at) bits += simt::popcount(part);
    return bits;
  }

  // Gives each key a code that starts with its fields.
  template <int kItems, int kStride>
  SEGSORT_DEVICE void join(const Team& team, Row<u32, kItems, kStride>& codes, auto key_in) const {
    simt::trace(Path::kFieldsJoined);
    codes = {};
    int room = 32;
#pragma unroll 1
    for (Key left = bits_; simt::ballot(left != 0) != 0;) {
      const int end = bit_width(left);
      const int begin = bit_width(Key(~left & ~Key{0} >> (8 * sizeof(Key) - end)));
      room -= end - begin;
      left &= (Key{1} << begin) - 1;
      for_each_slot<kItems>(
          team, [&](Slot slot) { codes[slot.item] |= (u32(key_in(slot) >> begin) & low_bits(end - begin)) << room; });
    }
  }

 private:
  // A run of fewer than four shared bits stays in its field.
  SEGSORT_DEVICE explicit Fields(Key varying) {
    const Key near_below = varying | varying << 1 | varying << 2 | varying << 3;
    bits_ = near_below & (near_below >> 1 | kTop) & (near_below >> 2 | kTop | kTop >> 1) &
            (near_below >> 3 | kTop | kTop >> 1 | kTop >> 2);
  }

  static constexpr Key kTop = Key{1} << (8 * sizeof(Key) - 1);

  Key bits_;  // of all fields
};

}  // namespace segsort
