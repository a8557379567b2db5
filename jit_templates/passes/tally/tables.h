// The long segments whose keys are counted a digit at a time, and their counts.
#pragma once

#include "grid/state.h"
#include "io/arguments.h"

namespace segsort::tally {

// A digit is a byte of a key, or the whole id of one of few groups.
inline constexpr int kByteDigits = 256;
inline constexpr int kIdDigits = 1024;

// The counts of so many chunks are also summed, in a segment that has more.
inline constexpr int kChunksPerSum = 32;

// A launch each. A sum is only needed for such segments.
enum class Step : u8 { kCount, kSum, kWrite };

struct Tally {
  i64 begin;
  i64 items;
  Chunks chunks;
};

struct Counters {
  u64 tallies;
  u64 chunks;
};

struct Tables {
  // Rows of one length are scattered with no such lists.
  Counters* counters;
  Tally* tallies;
  u32* tally_of_chunk;

  // Rows with room for the most digits.
  u32* counts;  // one for each chunk that is scattered
  u64* sums;    // of those, or one for each segment of bare bytes

  u32* has_faulty_ids;  // if the host waits to read that
  int chunk_bits;
  Step step;
  u8 round;
  bool active;
  Place middle;  // where items are between two rounds
};

}  // namespace segsort::tally
