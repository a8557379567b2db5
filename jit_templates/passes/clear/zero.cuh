// Zeroes the counters of all passes.
#pragma once

#include "passes/clear/tables.h"
#include "simt/simt.cuh"

namespace segsort::clear {

// For a whole block.
template <int kThreads>
SEGSORT_DEVICE void zero_counters(const Tables& tables) {
  for (int i = simt::thread_index(); i < kCounterBytes / int{sizeof(u64)}; i += kThreads) tables.all_counters[i] = 0;
}

}  // namespace segsort::clear
