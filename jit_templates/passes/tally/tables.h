// The long segments whose keys are tallied, and their counts.
#pragma once

#include "grid/state.h"

namespace segsort::tally {

inline constexpr int kRadixKeys = 256;

struct Tally {
  i64 begin;
  i64 items;
  Chunks chunks;
  u64 counts[kRadixKeys];

  [[nodiscard]] constexpr i64 length() const { return items; }
};

struct Counters {
  PhaseState phases;
  u64 tallies;
  u64 chunks;
};

struct Tables {
  Counters* counters;
  Tally* tallies;
  u32* tally_of_chunk;
};

}  // namespace segsort::tally
