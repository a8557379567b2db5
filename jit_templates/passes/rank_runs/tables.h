// The tiles of sorted runs that are to be ranked against the other runs of their segments.
#pragma once

#include "grid/state.h"

namespace segsort::rank_runs {

// A block takes one at a time, with an item for each thread. It has no padding, which would be read and never written.
struct alignas(16) RunTile {
  i64 segment_begin;
  i64 target;
  u32 segment_length;
  u32 kept;
  u32 run;
  u32 index;  // in the run
};

struct Counters {
  u64 listed;
  u64 taken;
  RendezvousState sorted;  // the blocks that have finished their pieces
};

struct Tables {
  Counters* counters;
  RunTile* tiles;
  bool active;  // in this dispatch, in place of the sort of long segments
};

}  // namespace segsort::rank_runs
