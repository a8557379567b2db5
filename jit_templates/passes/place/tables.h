// The ranks that wait for their places, by the stretch of the output that they go to.
#pragma once

#include "basics.h"

namespace segsort::place {

struct alignas(8) Entry {
  u32 offset;
  u32 doubled_rank;
};

struct Tables {
  u64* entries;  // for each stretch, an Entry for each of its places
  u32* counts;   // for each stretch, zeroed. Null if the pass does not run
  i64 stretches;
  int stretch_bits;
};

}  // namespace segsort::place
