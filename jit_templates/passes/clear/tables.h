// The counters of all passes lie together at the start of scratch, so that one step zeroes them.
#pragma once

#include "basics.h"

namespace segsort::clear {

inline constexpr int kCounterBytes = 1280;

struct Tables {
  u64* all_counters;
};

}  // namespace segsort::clear
