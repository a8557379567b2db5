// The running sums of the sorted items' weights, along the line of all segments' items.
#pragma once

#include "basics.h"

namespace segsort::cumulate {

enum class Step { kClear, kFindGreatest, kSumTiles, kJoinTiles };

// Sums wrap around. The difference of two in one segment is exact.
struct Tables {
  u64* greatest;      // for each segment: the bits of a weight
  u64* through;       // for each item: at first its weight's bits, and then the sum in its tile
  u64* before_tiles;  // at first each tile's own sum
  Step step;
};

}  // namespace segsort::cumulate
