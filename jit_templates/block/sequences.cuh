// A sequence of keys, for a team to search. It is read in packets of neighbouring keys, and has:
//   Key, Packet
//   kItems, kInFlight   the keys of a packet, and the packets that a thread should load at once
//   packets             their count
//   load(index)         a packet
//   keys_of(packet)     a Row of its keys
#pragma once

#include "block/team.cuh"
#include "thread/row.cuh"

namespace segsort {

// An array anywhere, read a key at a time.
template <class KeyType, int kLoads>
struct KeyArray {
  using Key = KeyType;
  using Packet = Key;
  static constexpr int kItems = 1;
  static constexpr int kInFlight = kLoads;

  const Key* keys;
  int packets;

  SEGSORT_DEVICE Key load(int index) const { return keys[index]; }
  static SEGSORT_DEVICE Row<Key, 1> keys_of(Key key) { return {key}; }
};

// An aligned array in shared memory. A few keys may follow its last packet.
template <class KeyType>
struct KeysOnChip {
  using Key = KeyType;
  static constexpr int kItems = greater<int>(16 / sizeof(Key), 1);
  using Packet = Row<Key, kItems>;

  const Key* keys;
  int count;
  int packets = int(u32(count) / kItems);

  SEGSORT_DEVICE Packet load(int index) const { return Packet::load(keys + index * kItems); }
};

// Each key is in a Row for which some thread calls visit(row, true). Other calls have false, and must change nothing.
// All lanes of a warp take each turn, since a visit may have atomics.
template <class Keys, class Visit>
SEGSORT_DEVICE void for_each_row(const Team& team, const Keys& keys, Visit visit) {
#pragma unroll 1
  for (int of_warp = team.warp * kWarpSize; of_warp < keys.packets; of_warp += Keys::kInFlight * team.threads()) {
    const int first = of_warp + team.lane;
    typename Keys::Packet packets[Keys::kInFlight];
#pragma unroll
    for (int i = 0; i < Keys::kInFlight; ++i)
      packets[i] = keys.load(lesser(first + i * team.threads(), keys.packets - 1));
#pragma unroll
    for (int i = 0; i < Keys::kInFlight; ++i)
      visit(keys.keys_of(packets[i]), first + i * team.threads() < keys.packets);
  }
}

template <class Key, class Visit>
SEGSORT_DEVICE void for_each_row(const Team& team, const KeysOnChip<Key>& keys, Visit visit) {
#pragma unroll 1
  for (int of_warp = team.warp * kWarpSize; of_warp < keys.packets; of_warp += team.threads()) {
    const int packet = of_warp + team.lane;
    visit(keys.load(lesser(packet, keys.packets - 1)), packet < keys.packets);
  }
  const int single = keys.packets * keys.kItems + team.threads() - 1 - team.thread();
  if (keys.kItems > 1 && single < keys.count) visit(Row<Key, 1>{keys.keys[single]}, true);
}

}  // namespace segsort
