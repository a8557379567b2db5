// The ranks that wait for their places, by the stretch of the output that they go to.
#pragma once

#include "io/numbers.h"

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

// The numbers that a dispatch in an order has made for one row's items, in that order.
struct InOrder {
  i64 items;  // 0 for any other dispatch
  Numbers order;
  const void* numbers;
  u64 outside;  // the bits of those that are in no segment
};

// A launch each. The first two are for an order; else `pack` and `ties` do their work.
enum class Step { kClear, kList, kSplit, kPutTogether };

struct Tables {
  Lists lists[2];
  InOrder in_order;
  Step step;
};

}  // namespace segsort::place
