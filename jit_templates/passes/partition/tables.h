// The ranges that each level of the partition cuts into buckets, and its workspace for them.
#pragma once

#include "grid/state.h"
#include "io/arguments.h"

namespace segsort::partition {

inline constexpr int kMostBucketBits = 8;
inline constexpr int kMostBuckets = 1 << kMostBucketBits;

// Each item's bucket is stored as a byte, in whole rows: a 32-bit word for each lane of a warp.
inline constexpr int kDigitRowItems = 4 * kWarpSize;

// The sorted places of a whole segment's keys, for a window that skips some.
struct SegmentKeys {
  i64 begin;
  i64 count;
};

// A long segment, or a part of one that is still too long for the chip. All its radix keys are in [low, high].
template <class RadixKey>
struct Range {
  RadixKey low;
  RadixKey high;
  Part part;
  bool stalled;  // sampling has failed to halve it, or one of the ranges that it came from
  bool tallies;  // its keys are counted, and then written out from the counts

  // How it is cut, and its share of each table.
  u8 bucket_bits;
  Chunks chunks;
  u64 first_splitter;
  u64 first_count;
  u64 first_digit_row;

  constexpr i64 length() const { return part.length; }
};

// The ranges of one level, and how much of each table they have taken.
struct Level {
  u64 ranges;
  u64 chunks;
  u64 splitters;
  u64 counts;
  u64 digit_rows;
};

// The level at work and the next take turns, by parity.
struct Counters {
  PhaseState phases;
  Level levels[2];
};

struct Tables {
  Counters* counters;
  void* ranges[2];
  SegmentKeys* segments[2];  // of those ranges
  u32* range_of_chunk;
  void* splitters;
  u64* counts;
  u32* digits;
};

}  // namespace segsort::partition
