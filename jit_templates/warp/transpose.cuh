// Turns a mask of the items that a lane has loaded into one of items that are neighbours in memory.
#pragma once

#include "warp/collectives.cuh"

namespace segsort {

// The lanes have taken packets of kItems items in turn, and each has a bit for each of its own items, in order. Returns
// the bits of items [32 * lane, 32 * lane + 32) of the warp.
template <int kItems>
SEGSORT_DEVICE u32 transpose_bits(u32 bits, int lane) {
  constexpr int kPackets = 32 / kItems;  // of a lane. So many lanes transpose a square of packets among themselves.
#pragma unroll
  for (int distance = kPackets / 2; distance > 0; distance /= 2) {
    const int width = distance * kItems;
    const u32 lower_halves = ~0U / ((1U << width) + 1);
    const bool is_upper = (lane & distance) != 0;
    const u32 kept = is_upper ? ~lower_halves : lower_halves;
    bits =
        (bits & kept) | (simt::rotate_left(simt::shuffle_xor(bits, distance), is_upper ? 32 - width : width) & ~kept);
  }
  return kItems == 1 ? bits : simt::shuffle(bits, lane % kItems * kPackets + lane / kItems);
}

}  // namespace segsort
