// The ranked positions that the reorder pass is given, and its bitmap of them.
#pragma once

#include "basics.h"

namespace segsort::reorder {

inline constexpr int kMostLevels = 4;

// Element i of level 0 counts the marks in the words before word i, from the start of its block of elements. Each
// further level does the same for the blocks of the one below.
struct Level {
  u64* sums;
  i64 count;
};

enum class Step { kClear, kMark, kSum, kMove };

struct Tables {
  i64* ranked;  // laid out as the output is
  u32* marks;   // a bit for each item
  Level levels[kMostLevels];
  int level_count;

  // Of this launch.
  Step step;
  int level;
};

}  // namespace segsort::reorder
