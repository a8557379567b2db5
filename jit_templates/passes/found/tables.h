// What a launch of the pass `found` is to do.
#pragma once

#include "basics.h"

namespace segsort::found {

// The first two are for a top-k that packs.
enum class Step { kClear, kCount, kMove };

struct Tables {
  u64* chain;   // grid/chain.cuh
  u64* starts;  // of each segment's items in the outputs, and one more; null if each has k places
  Step step;
  bool fills;
};

}  // namespace segsort::found
