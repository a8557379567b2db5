// What the scout hands to the other warps of its block.
#pragma once

#include "passes/long_sort/strips.cuh"
#include "passes/long_sort/tables.h"

namespace segsort::long_sort {

enum class Kind : int { kTile, kBracket, kPiece, kCopy, kNothing, kStop };

// Where a tile tells the starts of its buckets.
struct Starts {
  u16* own;
  u32 stride;
  u32* totals;  // null for a coarse tile
};

struct Work {
  Kind kind;
  bool has_strips;
  Place from;
  Place to;
  Anchor anchor;
  int length;
  int kept;
  i64 target;

  // For a tile.
  u32 range;
  int buckets;
  Starts starts;

  // Only the output drops items.
  SEGSORT_DEVICE void send(const Part& part, Place place) {
    to = place;
    target = place == kOutput ? part.target : part.begin;
    kept = int(place == kOutput ? part.kept : part.length);
  }
};

template <Policy kPolicy>
struct Task : Work {
  StripMap<kPolicy> map;

  SEGSORT_DEVICE Span<kPolicy.tile.items_per_thread> span() const {
    return {{uniform(anchor.begin), uniform(anchor.offset_in_segment)},
            simt::uniform(length),
            {0, uniform(target), simt::uniform(kept)}};
  }
  SEGSORT_DEVICE Strips<kPolicy> strips(const Team& team) const { return {span(), &map, map.sources_of(team)}; }

 private:
  static SEGSORT_DEVICE i64 uniform(i64 value) {
    return i64{simt::uniform(int(value >> 32))} << 32 | u32(simt::uniform(int(value)));
  }
};

// The scout has described a task, and the others have finished the one before.
template <Policy kPolicy>
SEGSORT_DEVICE void meet_at_handover() {
  simt::barrier_anywhere<kBarriers - 1>(kPolicy.threads());
}

}  // namespace segsort::long_sort
