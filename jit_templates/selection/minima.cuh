// The one read of a whole segment: it keeps only the least key of each group of neighbouring packets.
#pragma once

#include "block/team.cuh"
#include "thread/row.cuh"

namespace segsort {

// Packets from the start of a group on. A group has 2^group_bits.
struct Stretch {
  i64 first;
  int packets;
  int group_bits;
};

// Writes the minima of the stretch's groups, and returns how many nulls this thread has met. Keys is a SegmentKeys.
template <class Keys, class Key>
SEGSORT_DEVICE int find_minima(const Team& team, const Keys& keys, const Stretch& stretch, Key* minima) {
  // A warp reads several rows at once. Each is a group or, of small ones, as many as give every lane a packet.
  constexpr int kRows = Keys::kInFlight;
  const int group = 1 << stretch.group_bits;
  const int row_length = greater(group, kWarpSize);
  int nulls = 0;
#pragma unroll 1
  for (int first = team.warp * kRows * row_length; first < stretch.packets; first += team.warps * kRows * row_length) {
    Key least[kRows];
#pragma unroll
    for (Key& key : least) key = ~Key{};
#pragma unroll 1
    for (int own = first + team.lane; own < first + row_length; own += kWarpSize) {
      // Past the end the last packet is read again, which changes no minimum.
      typename Keys::Packet packets[kRows];
#pragma unroll
      for (int row = 0; row < kRows; ++row)
        packets[row] = keys.load(stretch.first + lesser(own + row * row_length, stretch.packets - 1));
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        least[row] = lesser(least[row], keys.least_of(packets[row]));
        if (own + row * row_length < stretch.packets) nulls += simt::popcount(packets[row].nulls);
      }
    }
#pragma unroll 1
    for (int mask = 1; mask < lesser(group, kWarpSize); mask *= 2) {
#pragma unroll
      for (Key& key : least) key = lesser(key, shuffle_xor(key, mask));
    }
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int packet = first + row * row_length + team.lane;
      if ((team.lane & (group - 1)) == 0 && packet < stretch.packets) minima[packet >> stretch.group_bits] = least[row];
    }
  }
  return nulls;
}

}  // namespace segsort
