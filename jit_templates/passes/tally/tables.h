// The long segments whose keys are counted a byte at a time, and their counts.
#pragma once

#include "grid/state.h"
#include "io/arguments.h"

namespace segsort::tally {

inline constexpr int kDigitBits = 8;
inline constexpr int kDigits = 1 << kDigitBits;

struct Tally {
  i64 begin;
  i64 items;
  Chunks chunks;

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
  u64* counts;   // rows of kDigits: one for each segment of bare bytes, and else for each round of each chunk
  Place middle;  // where items are between two rounds
  bool active;
};

}  // namespace segsort::tally
