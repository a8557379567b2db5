// The caller's arrays, as the host hands them to every kernel.
#pragma once

#include "io/numbers.h"
#include "order/sense.h"

namespace segsort {

inline constexpr i64 kMostItems = i64{1} << 40;

// Where items are. A long segment goes from the input by way of the ring to the output, and may stop in two spare
// copies. The second spare is the output itself, wherever that has room for all items.
enum Place : u32 { kInput, kOutput, kRing, kSpare, kSecondSpare, kPlaces };

// Consecutive items that are sorted together. The first `kept` of the result go to `target` onwards.
struct Part {
  i64 begin;
  i64 length;
  i64 target = begin;
  i64 kept = length;
};

// As in segsort.h.
inline constexpr u32 kFaultOutOfRange = 1;
inline constexpr u32 kFaultTooLong = 2;
inline constexpr u32 kFaultDecreasing = 4;
inline constexpr u32 kFaultNegativeSize = 8;
inline constexpr u32 kFaultIdDecreases = 16;
inline constexpr u32 kFaultIdOutOfRange = 32;
inline constexpr u32 kFaultOverlap = 64;
inline constexpr u32 kFaultOrder = 128;
inline constexpr u32 kFaultReported = 256;  // any of those, which the bounds pass has dealt with

struct SegmentArguments {
  const void* begins;
  const void* ends;
  i64 count;
  const void* lengths;
  i64 longest;  // with no offsets, the length of a row; else the caller's promise, or 0
  u32* faults;
  u32 fault_if_reversed;  // for an end before its begin: kFaultDecreasing, or none
  u32 surely_in_range;    // num_items, up to 2^31 - 1
  u32 surely_short;       // the same for the longest segment that is allowed
  bool all_reported;      // by an earlier launch
  const u32* reported;    // with a reader, if not null: a bit for each segment that the bounds pass has found faulty
};

enum Role { kKeys, kValues, kRoles };

// An index counts through rows as if they were dense. In the input, more items may lie between two rows, or fewer.
struct RowArguments {
  i64 gaps[kRoles];  // the stride less the length
  i64 length;
  f64 rows_per_item;

  // A double is exact enough for kMostItems, and quicker than a division.
  constexpr i64 row_of(i64 item) const { return i64((f64(item) + 0.5) * rows_per_item); }
};

struct TopKArguments {
  i64 k;
  const void* k_per_segment;
  bool fills;         // this launch also writes the unused outputs
  bool fills_values;  // unused outputs get the caller's value too
  bool in_any_order;
};

inline constexpr int kMostMasks = 8;

struct Mask {
  static constexpr i64 kOfBytes = -1;  // as the offset of one that has a byte for each item

  const u8* bits;
  i64 bit_offset;

  constexpr bool has_bytes() const { return bit_offset < 0; }
};

struct ValidityArguments {
  Mask masks[kMostMasks];
  int num_masks;
  bool writes_bytes;  // to every mask of the output
  u32* mask_out;
  i64* null_counts;
};

struct AnswerArguments {
  void* results;
  void* offsets;
  void* weights;
  void* inverse;
  i64 outputs;        // that each array holds
  i64 first_found;    // see window/some_ranks.cuh
  const u64* wanted;  // in place of the WantedRanks, if they are many or came from the device
  Numbers fractions;  // on the device
  Numbers item_weights;
};

// For several columns that take several rounds.
struct RoundArguments {
  int number;                     // from the one with the least significant bits
  const void* earlier_positions;  // as the round before has sorted them; null in the first
};

// A kernel's parameter starts with this, and the operators' states lie at known offsets from it.
struct Arguments {
  i64 num_items;
  Sense sense;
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

// Counts as i64, or fractions as f64.
struct WantedRanks {
  u64 bits[kMostSelected];
};

// As in segsort_sampling.
enum ParameterName { kTopP, kMinP, kTemperature, kUniform, kTopK, kMinKeep, kSeed, kOffset, kParameters };

constexpr bool is_real(int name) { return name < kTopK; }

// A number for all segments, or an array with one for each.
struct Parameter {
  Numbers numbers;
  u64 value;

  // The bits of the nearest f32 for a real one, or else of an integer.
  [[nodiscard]] SEGSORT_DEVICE u64 at(i64 segment, int name) const {
    if (numbers.array == nullptr) return value;
    return is_real(name) ? simt::bit_cast<u32>(f32(numbers[segment])) : numbers.integer_at(segment);
  }
};

struct SamplingArguments {
  Parameter parameters[kParameters];
  i32* counts;
  f32* log_probabilities;
  bool joint;
  bool has_seed;
  bool numbers_rows;  // in the draw, since they share a seed and an offset
};

struct ColumnArguments {
  const void* keys_in;
  void* keys_out;
  Mask mask;
  u32* mask_out;
  Sense sense;
  int type;  // these two are for a stand-in: which of its types, and the column's lowest bit in the joined number
  int shift;
  alignas(16) char fill[16];
};

}  // namespace segsort
