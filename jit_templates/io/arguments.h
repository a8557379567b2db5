// The caller's arrays, as the host hands them to every kernel.
#pragma once

#include "basics.h"

namespace segsort {

inline constexpr i64 kMostItems = i64{1} << 40;

// Where items are. A long segment goes from the input to and fro between two spare copies, and then to the output. The
// second spare is the output itself, wherever that has room for all items.
enum Place : u32 { kInput, kSpare, kSecondSpare, kOutput, kPlaces };

// Consecutive items that are sorted together. The first `kept` of the result go to `target` onwards.
struct Part {
  i64 begin;
  i64 length;
  i64 target = begin;
  i64 kept = length;
};

inline constexpr u32 kFaultOutOfRange = 1;
inline constexpr u32 kFaultTooLong = 2;

struct SegmentArguments {
  const void* begins;
  const void* ends;
  i64 count;
  const void* lengths;
  i64 longest;  // with no offsets, the length of a row; else the caller's promise, or 0
  u32* faults;
};

enum Role { kKeys, kValues, kRoles };

// An index counts through rows as if they were dense. In the input, more items may lie between two rows, or fewer.
struct RowArguments {
  i64 gaps[kRoles];  // the stride less the length
  f64 rows_per_item;
};

struct TopKArguments {
  i64 k;
  const void* k_per_segment;
  bool fills;  // this launch also writes the unused outputs
};

inline constexpr int kMostMasks = 8;

struct Mask {
  const u8* bits;
  i64 bit_offset;
};

struct ValidityArguments {
  Mask masks[kMostMasks];
  int num_masks;
  u32* mask_out;
  i64* null_counts;
};

struct AnswerArguments {
  void* results;
  void* offsets;
};

// For several columns that take several rounds.
struct RoundArguments {
  int number;                     // from the one with the least significant bits
  const void* earlier_positions;  // as the round before has sorted them; null in the first
};

// A kernel's parameter starts with this, and the operators' states lie at known offsets from it.
struct Arguments {
  i64 num_items;
  SegmentArguments segments;
  RowArguments rows;
  void* keys[kPlaces];
  void* values[kPlaces];
  TopKArguments top_k;
  ValidityArguments validity;
  AnswerArguments answer;
  RoundArguments round;
};

// Only some builds have the rest, which lie among those states.

inline constexpr int kMostSelected = 16;

union WantedRanks {
  i64 counts[kMostSelected];
  f64 fractions[kMostSelected];
};

struct ColumnArguments {
  const void* keys_in;
  void* keys_out;
  Mask mask;
  u32* mask_out;
  alignas(16) char fill[16];
};

}  // namespace segsort
