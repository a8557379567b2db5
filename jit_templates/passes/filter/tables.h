// The long segments that the filter has to read, and its workspace for them.
#pragma once

#include "grid/state.h"
#include "io/arguments.h"

namespace segsort::filter {

// How an item stands to its segment's threshold. Keys above it have no mark; in a sort, all are below it.
enum Mark { kBelow, kEqual, kNull, kMarks };

inline constexpr int kCountRowBits = 2;  // a chunk's row of counts has one for each mark

// The marks of 32 consecutive items, a bit for each.
struct MarkRow {
  u32 of[kMarks];
};

// A long segment, and the search for a threshold that lets enough of its keys pass.
template <class Threshold>
struct Sieve {
  Threshold threshold;
  Threshold low;  // the bounds that missed thresholds have left
  Threshold high;
  Part part;
  i64 segment;      // its index
  i64 spare_begin;  // where the items that pass go
  u64 first_mark_row;
  Chunks chunks;
  bool in_round;
  bool settled;

  constexpr i64 length() const { return part.length; }
};

// The room for top-k's candidates, if keys have radix keys. The threshold aims at k keys, and up to k nulls may come
// before those.
constexpr i64 room_for_k(i64 k, bool nullable) { return (nullable ? 3 : 2) * k; }

constexpr i64 room_for_candidates(i64 length, i64 for_k, int items_per_candidate, i64 longest_piece) {
  return lesser(length, greater(for_k + length / items_per_candidate, longest_piece));
}

struct Counters {
  PhaseState phases;
  u64 sieves;
  u64 settled;
  u64 chunks;
  u64 mark_rows;
  u64 spare_items;  // the room that sieves have taken in the spare copy
};

struct Tables {
  Counters* counters;
  void* sieves;
  u32* sieve_of_chunk;
  u64* counts;
  MarkRow* marks;
  bool active;
};

}  // namespace segsort::filter
