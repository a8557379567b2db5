// What the passes of top-p leave for each other.
#pragma once

#include "basics.h"

namespace segsort::sampling {

// Of one task's items: the greatest logit, and at least their weight in its octave.
struct alignas(16) Summary {
  u64 weight;
  float top;
};

inline constexpr int kTrimBytes = 32;

struct Tables {
  void* maxima;  // of each segment's groups, as full keys
  Summary* summaries;
  void* trims;  // one for each segment
  u32 tasks_per_segment;
};

}  // namespace segsort::sampling
