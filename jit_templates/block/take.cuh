// Lists the indices of the keys that a cut leaves, in their order. block/cut.cuh says what a sequence of keys is.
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
    write(marks.below | lowest_set_bits(marks.tied, ties - ties_before), first, before, int(sums.total & 0xffff) + ties_added);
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
    for (; bits != 0; bits &= bits - 1) *next++ = first + lowest_bit(bits);
  }

  static SEGSORT_DEVICE u32 lowest_set_bits(u32 bits, int count) {
    if (simt::popcount(bits) <= count) return bits;
    u32 rest = bits;
#pragma unroll 1
    for (; count > 0; --count) rest &= rest - 1;
    return bits - rest;
  }
};

// For an array in shared memory, of up to 31 keys for each thread.
template <class Key, int kInFlight>
SEGSORT_DEVICE void take_on_chip(const Team& team, const KeyArray<Key, kInFlight>& keys, Cut<Key> cut,
                                 IndexList& list) {
  // Each thread has a run of neighbours. An odd length keeps it clear of the others' banks.
  const int run = (keys.packets + team.threads() - 1) >> ceil_log2(team.threads()) | 1;
  const int first = team.thread() * run;
  Marks marks;
#pragma unroll 1
  for (int done = 0; done < run; done += kInFlight) {
#pragma unroll
    for (int i = 0; i < kInFlight; ++i)
      marks.mark(1U << i << done, keys.load(lesser(first + done + i, keys.packets - 1)), cut.key);
  }
  list.add(team, marks.of_first(lesser(run, keys.packets - first)), first, cut.ties);
}

// For any sequence, whose first key has index `first_index`. It stops once the list overflows.
template <class Keys, class Key>
SEGSORT_DEVICE void take(const Team& team, const Keys& keys, Cut<Key> cut, IndexList& list, u32 first_index = 0) {
  constexpr int kItems = Keys::kItems;
  constexpr int kMostRows = lesser(Keys::kInFlight, 32 / kItems);
  // In a round, each warp has neighbouring rows of a packet for each lane.
  const int rows = lesser((keys.packets + team.threads() - 1) >> ceil_log2(team.threads()), kMostRows);
#pragma unroll 1
  for (int done = 0; done < keys.packets && !list.overflowed(); done += rows * team.threads()) {
    const int first = done + team.warp * rows * kWarpSize;
    const int end = lesser(first + rows * kWarpSize, keys.packets);
    typename Keys::Packet packets[kMostRows] = {};
#pragma unroll
    for (int row = 0; row < kMostRows; ++row) {
      if (first + row * kWarpSize >= end) break;
      packets[row] = keys.load(lesser(first + row * kWarpSize + team.lane, end - 1));
    }
    Marks marks;
#pragma unroll
    for (int row = 0; row < kMostRows; ++row) {
      if (first + row * kWarpSize >= end) break;
      const auto of_packet = keys.keys_of(packets[row]);
#pragma unroll
      for (int i = 0; i < kItems; ++i) marks.mark(1U << (row * kItems + i), of_packet[i], cut.key);
    }
    marks = {transpose_bits<kItems>(marks.below, team.lane), transpose_bits<kItems>(marks.tied, team.lane)};
    const int own_first = first * kItems + 32 * team.lane;
    cut.ties = list.add(team, marks.of_first(end * kItems - own_first), first_index + own_first, cut.ties);
  }
}

}  // namespace segsort
