// What the grid's primitives keep in global memory. The host only makes room for it.
#pragma once

#include "basics.h"

namespace segsort {

// For grid/phases.cuh. It starts as zeros.
struct PhaseState {  // NOLINT(clang-analyzer-optin.performance.Padding): on purpose
  u64 last_ticket;
  u64 first_ticket;
  u64 phase;
  alignas(128) u64 tickets_taken;  // off the cache line that waiting blocks poll
  u64 tickets_done;
};

// For grid/rendezvous.cuh. It starts as zeros.
struct RendezvousState {
  u64 started;
  u64 arrived;
};

// For grid/bit_tree.cuh.
constexpr i64 bit_tree_words(i64 size) {
  const i64 words = ceil_div<i64>(size, 32);
  return words + (words > 1 ? bit_tree_words(words) : 0);
}

// For grid/chunks.cuh: how one array is divided among blocks.
struct alignas(8) Chunks {
  u16 bits;  // each has 2^bits items, but for the last
  u16 count;
  u32 first;  // in the numbering of all arrays' chunks
};

// The least power of two, from 2^least_bits, that divides `items` into no more than `most` chunks.
constexpr int chunk_bits_for(i64 items, int most, int least_bits) {
  int bits = least_bits;
  while (i64{most} << bits < items) ++bits;
  return bits;
}

}  // namespace segsort
