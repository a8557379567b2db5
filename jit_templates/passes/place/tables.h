// The ranks that wait for their places, by the stretch of the output that they go to.
#pragma once

#include "basics.h"

namespace segsort::place {

struct alignas(8) Entry {
  u32 offset;
  u32 doubled_rank;
};

// A list for each stretch of one length.
struct Lists {
  u64* entries;  // for each stretch, an Entry for each of its places
  u32* counts;   // for each stretch, zeroed
  i64 stretches;
  int bits;  // a stretch has 2^this places
};

// A segment that touches too many short stretches is listed by long ones first.
enum Stretch { kShort, kLong };

struct Tables {
  Lists lists[2];
  Stretch emptied;  // by this launch
};

}  // namespace segsort::place
