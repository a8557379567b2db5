// The tiles that the rounds of the merge sort produce.
#pragma once

#include "io/arguments.h"

namespace segsort::merge {

// A tile of a segment's output in any one round. Its length divides that of the first runs.
struct OutputTile {
  Part segment;
  u32 index;
  u32 spoilt_rounds;  // in a segment's first tile: see Counters
};

struct Counters {
  u64 tiles;
  u32 rounds;         // a bit for each that some segment needs
  u32 spoilt_rounds;  // and for each in which some segment's tiles did not join: see task.cuh
};

struct Tables {
  Counters* counters;
  OutputTile* tiles;
  int round;  // that this launch does
};

}  // namespace segsort::merge
