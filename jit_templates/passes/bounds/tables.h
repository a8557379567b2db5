// The caller's segments in the forms that only the bounds pass reads, and what that pass finds out about them.
#pragma once

#include "passes/pieces/tables.h"

namespace segsort::bounds {

// Every pass can read the first. The others are turned into begins and ends in scratch.
enum class Form : u8 { kReadable, kOffsets, kSizes, kIds };

// Each needs all of the one before. The last runs only once a check has failed.
enum Step : u8 { kClear, kScan, kJudge, kDescribe };

// In this order faults count as first. The numbers fall, so that the greatest is the first and 0 is none.
struct FaultCode {
  u64 number;

  static constexpr FaultCode of(bool is_of_id, i64 index, u32 faults) {
    return {u64{is_of_id} << 63 | u64(kLastIndex - index) << 8 | faults};
  }
  constexpr bool is_of_id() const { return number >> 63 != 0; }
  constexpr i64 index() const { return kLastIndex - (i64(number >> 8) & kLastIndex); }
  constexpr u32 faults() const { return u8(number); }

  static constexpr i64 kLastIndex = (i64{1} << 48) - 1;
};

struct Report {
  FaultCode first;
  u64 numbers[2];  // the faulty segment's begin and end in its row, or the id before the faulty one and that
};

// It starts as zeros, and the chain and the bitmaps follow it.
struct State {
  Report report;
  u64 spoils_all;                              // whether a fault makes all segments empty
  u64 windows_before[pieces::kMostWarps + 1];  // see pieces::Tables
};

struct Tables {
  Form form;
  Step first_step;  // of this launch. More than one needs a grid of one block
  Step last_step;
  bool checks;  // faults go to the report, and nowhere else
  bool counts_windows;

  bool is_wide;  // these two are of the caller's integers
  bool is_signed;
  bool shares_bounds;
  i64 rows;
  i64 per_row;  // segments
  i64 stride;   // of the caller's arrays, from row to row

  State* state;
  i64 zeroed_words;  // of 64 bits, from the state on
  u64* chain;        // grid/chain.cuh, for the sum of sizes
  u64* starts;       // that sum, or for each row of ids where each segment starts, and the last ends

  // In the search for overlaps: where segments of more than this length begin, and where several do.
  i64 disjoint_above;
  u32* begins_at;
  u32* several_at;

  // A dispatch's order, if it is to be checked, and a bit for each position that it has named.
  const void* order;
  bool order_is_wide;
  u32* named;

  // For later passes.
  u32* reported;
  void* begins;
  void* ends;
  void* k_per_segment;  // one row's, for all rows

  constexpr i64 rows_with_bounds() const { return shares_bounds ? 1 : rows; }
};

}  // namespace segsort::bounds
