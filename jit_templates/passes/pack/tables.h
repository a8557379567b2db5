// The segments laid end to end, in their order and with no gaps, and that line of items cut into tiles.
#pragma once

#include "basics.h"

namespace segsort::pack {

enum class Step { kClear, kSumLengths, kFindTiles };

// Rows of one length lie so already, and have no tables.
struct Tables {
  u64* starts;          // of each segment, and one more for the end of the last
  i64* first_segments;  // for each tile, and one more: the first that starts in it or after it
  u64* chain;           // grid/chain.cuh, zeroed: first for batches of segments, and then for the tiles
  i64 tiles;            // that there may be
  int skipped;          // segments of up to this length count as empty
  Step step;
};

}  // namespace segsort::pack
