// Ranks a warp's items among those with the same digit, stably, as a pass of a radix sort does. It works by votes, and
// so takes the same time on any digits.
#pragma once

#include "thread/row.cuh"
#include "warp/collectives.cuh"

namespace segsort {

inline constexpr int kDigitValues = 256;

// A lane's digits, a byte each. Its digit i is that of the warp's item 32 * i + lane.
template <int kItems>
struct Digits {
  static_assert(kItems % 4 == 0);
  static constexpr int kWords = kItems / 4;

  u32 words[kWords];

  SEGSORT_DEVICE u32 operator[](int i) const { return words[i / 4] >> 8 * (i % 4) & 0xff; }
};

// A warp's shared storage for rank_digits().
struct alignas(16) DigitCounts {
  u16 of[kDigitValues];
};

// Returns each item's rank, from 1, among the warp's items with its digit, and leaves the count of each digit in
// `counts`. No digit has more than `digit_bits` bits.
template <int kItems>
SEGSORT_DEVICE Row<u32, kItems, 1> rank_digits(const Digits<kItems>& digits, int digit_bits, DigitCounts& counts,
                                               int lane) {
  constexpr int kCountsPerLane = kDigitValues / kWarpSize;
  Row<u16, kCountsPerLane>{}.store(counts.of + lane * kCountsPerLane);
  Row<u32, kItems, 1> peers;
#pragma unroll
  for (int i = 0; i < kItems; ++i) peers[i] = ~0U;
  // Two bits a round. With an odd number, the extra one is 0 in all lanes.
  Digits<kItems> rest = digits;
#pragma unroll 1
  for (int bit = 0; bit < digit_bits; bit += 2) {
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const u32 word = rest.words[i / 4];
      peers[i] &= simt::match_bit(word, 1U << 8 * (i % 4)) & simt::match_bit(word, 2U << 8 * (i % 4));
    }
#pragma unroll
    for (u32& word : rest.words) word >>= 2;
  }

  Row<u32, kItems, 1> ranks;
  const u32 later_lanes = ~1U << lane;
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    u16& count = counts.of[digits[i]];
    simt::sync_warp();
    ranks[i] = count + simt::popcount(peers[i] & ~later_lanes);
    simt::sync_warp();
    if ((peers[i] & later_lanes) == 0) count = u16(ranks[i]);
  }
  return ranks;
}

}  // namespace segsort
