// Lists the indices of the keys that a cut leaves, in their order.
#pragma once

#include "block/cut.cuh"
#include "warp/transpose.cuh"

namespace segsort {

// How up to 32 keys stand to a cut, a bit for each.
struct Marks {
  u32 below = 0;
  u32 tied = 0;

  template <class Key>
  SEGSORT_DEVICE void mark(u32 bit, const Key& key, const Key& cut) {
    simt::add_if(key < cut, below, bit);
    simt::add_if(key == cut, tied, bit);
  }

  SEGSORT_DEVICE Marks of_first(int count) const {
    const u32 first = low_bits(clamp(count, 0, 32));
    return {below & first, tied & first};
  }
};

// Indices in shared memory. Once `count` is above `room`, the list has overflowed, and its entries mean nothing.
struct IndexList {
  u32* indices;
  int room;
  int count = 0;

  SEGSORT_DEVICE bool overflowed() const { return count > room; }

  // Adds the keys that each thread has marked, from its index `first` on. Of those that tie, it adds at most `ties`,
  // and returns how many it may still add. It ends with a barrier.
  SEGSORT_DEVICE int add(const Team& team, Marks marks, u32 first, int ties) {
    const Sums<u32> sums = team.sums(u32(simt::popcount(marks.below) | simt::popcount(marks.tied) << 16));
    const int ties_before = lesser(int(sums.before >> 16), ties);
    const int ties_added = lesser(int(sums.total >> 16), ties);
    const int before = int(sums.before & 0xffff) + ties_before;
    write(marks.below | lowest_set_bits(marks.tied, ties - ties_before), first, before,
          int(sums.total & 0xffff) + ties_added);
    team.sync();
    return ties - ties_added;
  }

  // The same for a warp and one kind of mark. If more than `most` are marked, it adds none and returns false.
  SEGSORT_DEVICE bool add_few(int lane, u32 bits, u32 first, int most) {
    const int through = warp_inclusive_sum(simt::popcount(bits), lane);
    const int total = broadcast(through, kWarpSize - 1);
    if (total > most) return false;
    write(bits, first, through - simt::popcount(bits), total);
    simt::sync_warp();
    return true;
  }

 private:
  SEGSORT_DEVICE void write(u32 bits, u32 first, int before, int total) {
    u32* next = indices + (count + before);
    count += total;
    if (overflowed()) return;
#pragma unroll 1
    for (; bits != 0; next += 2) {  // two at a time, so that the searches for them overlap
      const u32 rest = bits & (bits - 1);
      const u32 second = first + lowest_bit(rest);
      next[0] = first + lowest_bit(bits);
      if (rest != 0) next[1] = second;
      bits = rest & (rest - 1);
    }
  }

  static SEGSORT_DEVICE u32 lowest_set_bits(u32 bits, int count) {
    if (simt::popcount(bits) <= count) return bits;
    u32 rest = bits;
#pragma unroll 1
    for (; count > 0; --count) rest &= rest - 1;
    return bits - rest;
  }
};

// For up to 28 keys for each thread.
template <class Key>
SEGSORT_DEVICE void take(const Team& team, const KeysOnChip<Key>& keys, Cut<Key> cut, IndexList& list) {
  // Each thread has a run of neighbouring packets. An odd length keeps it clear of the others' banks.
  constexpr int kItems = KeysOnChip<Key>::kItems;
  const int last = int(u32(keys.count - 1) / kItems);
  const int run = ((last >> ceil_log2(team.threads())) + 1) | 1;
  const int first = team.thread() * run;
  Marks marks;
#pragma unroll 1
  for (int packet = first + run - 1; packet >= first; --packet) {
    const auto row = keys.load(lesser(packet, last));
    marks = {marks.below << kItems, marks.tied << kItems};
#pragma unroll
    for (int i = 0; i < kItems; ++i) marks.mark(1U << i, row[i], cut.key);
  }
  list.add(team, marks.of_first(keys.count - first * kItems), first * kItems, cut.ties);
}

// How the keys of a sequence are marked: by a cut, or, by another type like this one, more quickly.
template <class Key>
struct ByCut {
  static constexpr bool kMarksTies = true;
  Cut<Key> cut;

  SEGSORT_DEVICE int ties() const { return cut.ties; }

  template <class Keys>
  SEGSORT_DEVICE void mark(const Keys& keys, const typename Keys::Packet& packet, int first_bit, Marks& marks) const {
    const auto row = keys.keys_of(packet);
#pragma unroll
    for (int i = 0; i < Keys::kItems; ++i) marks.mark(1U << (first_bit + i), row[i], cut.key);
  }
};

// Marks the kCount packets from `first` on, `stride` apart. Those past the last get any marks.
template <int kCount, class Keys, class Marker>
SEGSORT_DEVICE Marks mark_packets(const Keys& keys, const Marker& marker, int first, int stride) {
  typename Keys::Packet packets[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i) packets[i] = keys.load(lesser(first + i * stride, keys.packets - 1));
  Marks marks;
#pragma unroll
  for (int i = 0; i < kCount; ++i) marker.mark(keys, packets[i], i * Keys::kItems, marks);
  return marks;
}

// For any sequence, whose first key has index `first_index`. It stops once the list overflows. In a round, each warp
// reads neighbouring rows of a packet for each lane.
template <class Keys, class Marker>
SEGSORT_DEVICE void take_in_rounds(const Team& team, const Keys& keys, const Marker& marker, IndexList& list,
                                   u32 first_index = 0) {
  constexpr int kItems = Keys::kItems;
  constexpr int kRows = lesser(Keys::kInFlight, 32 / kItems);
  int ties = marker.ties();
#pragma unroll 1
  for (int done = 0; done < keys.packets && !list.overflowed(); done += kRows * team.threads()) {
    const int first = done + team.warp * kRows * kWarpSize;
    const int end = lesser(first + kRows * kWarpSize, keys.packets);
    Marks marks;
    if (first < end) {
      marks = mark_packets<kRows>(keys, marker, first + team.lane, kWarpSize);
      marks = {transpose_bits<kItems>(marks.below, team.lane),
               Marker::kMarksTies ? transpose_bits<kItems>(marks.tied, team.lane) : 0};
    }
    const int own_first = first * kItems + 32 * team.lane;
    ties = list.add(team, marks.of_first(end * kItems - own_first), first_index + own_first, ties);
  }
}

// The same for up to kCount packets for each thread, which are few enough to be neighbours.
template <int kCount, class Keys, class Marker>
SEGSORT_DEVICE void take_at_once(const Team& team, const Keys& keys, const Marker& marker, IndexList& list,
                                 u32 first_index) {
  const int first = kCount * team.thread();
  const Marks marks = mark_packets<kCount>(keys, marker, first, 1);
  list.add(team, marks.of_first((keys.packets - first) * Keys::kItems), first_index + first * Keys::kItems,
           marker.ties());
}

}  // namespace segsort
