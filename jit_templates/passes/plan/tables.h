// What the host tells the planner, and its counter.
#pragma once

#include "basics.h"

namespace segsort::plan {

struct Counters {
  u64 long_items;  // in the segments that are too long for the chip
};

struct Tables {
  Counters* counters;
  int segments_per_warp;
  bool lone_lister;  // the first block zeroes the counters and lists all segments
};

}  // namespace segsort::plan
