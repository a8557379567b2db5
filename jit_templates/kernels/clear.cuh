// Zeroes the counters in scratch. Unlike a memset, a kernel lets the next one start as its programmatic dependent.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

SEGSORT_DEVICE void clear(const Params& params) {
  constexpr int kWords = sizeof(Counters) / sizeof(u64);
  u64* words = reinterpret_cast<u64*>(params.tables.counters);
  for (int i = simt::thread_index(); i < kWords; i += kBlock.threads) words[i] = 0;
}

}  // namespace segsort

SEGSORT_KERNEL(clear)
