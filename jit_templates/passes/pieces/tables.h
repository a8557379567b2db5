// The lists of pieces: segments, or parts of long ones, that fit on chip. A piece's class is the number of warps that
// sort it. The larger classes are for the pass of long pieces.
#pragma once

#include "description.h"

namespace segsort::pieces {

inline constexpr int kMostWarps = 31;

// A list's entry takes one 64-bit word, and a second if it must say which segment it is or where it goes.
constexpr int entry_words(const Traits& traits) {
  return traits.top_k || traits.nullable || traits.answer == Answer::kQuantiles ? 2 : 1;
}

struct List {
  u64* entries;
  u64 capacity;
};

// Element w of each array is for the class of w + 1 warps.
struct Counters {
  u64 listed[kMostWarps];
};

struct Tables {
  Counters* counters;
  List lists[kMostWarps];

  // Windows may all be of any one class. So their lists lie end to end, with room for all of them after the last, and
  // each moves up and grows by what the bounds pass has counted: element w is the windows for up to w warps.
  const u64* windows_before;
};

}  // namespace segsort::pieces
