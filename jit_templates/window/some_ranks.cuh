// The window of SEGSORT_SELECT: a few ranks among a segment's keys. Those of a long segment go where a sort would
// put them, and a pass may leave any other place of the sorted copy unwritten. A segment that is sorted whole on chip
// has a few places of its own after that copy, so it may overlap others. Those may be the caller's outputs themselves.
#pragma once

#include "block/team.cuh"
#include "window/neighbours.h"
#include "window/windows.cuh"

namespace segsort {

// With kWantsLast, a segment's last key is wanted too, to see if it is a NaN.
template <SelectMethod kMethod, bool kWantsLast, int kStateOffset>
struct SomeRanks : AllRanks {
  static constexpr bool kMaySkip = true;
  static constexpr bool kPropagatesNans = kWantsLast;
  static constexpr bool kInterpolates = kMethod == SelectMethod::kLinear || kMethod == SelectMethod::kMidpoint;

  SEGSORT_DEVICE int count() const { return int(args.top_k.k); }

  // The i-th that is wanted, among so many keys.
  SEGSORT_DEVICE Neighbours at(int i, i64 keys) const { return neighbours_of(kMethod, bits_of(i), keys); }

  SEGSORT_DEVICE const WantedRanks& from_host() const { return state_at<WantedRanks>(args, kStateOffset); }
  SEGSORT_DEVICE u64 bits_of(int i) const {
    return args.answer.wanted != nullptr ? simt::global(args.answer.wanted)[i] : from_host().bits[i];
  }

  // The places of a segment that is sorted on chip: one or two for each wanted rank.
  static constexpr int kPlacesPerRank = kInterpolates ? 2 : 1;
  SEGSORT_DEVICE i64 first_place_of(i64 segment) const {
    return args.answer.first_found + segment * kPlacesPerRank * count();
  }

  // On chip, the last key takes the place of all others if it is a NaN that propagates.
  SEGSORT_DEVICE Neighbours on_chip(int i, i64 keys, bool last_is_greatest) const {
    const Neighbours ranks = at(i, keys);
    return kWantsLast && last_is_greatest && ranks.low >= 0 ? Neighbours{keys - 1} : ranks;
  }

  // Calls visit(place, rank) for those of the i-th that is wanted. The rank may be -1.
  static SEGSORT_DEVICE void for_places_of(int i, Neighbours ranks, auto visit) {
    visit(i * kPlacesPerRank, int(ranks.low));
    if (kInterpolates && ranks.high != ranks.low) visit(i * kPlacesPerRank + 1, int(ranks.high));
  }

  // The wanted ranks of a long segment as runs, which may be empty.
  SEGSORT_DEVICE int runs() const { return count() + (kWantsLast ? 1 : 0); }
  SEGSORT_DEVICE Neighbours run(int i, i64 keys) const {
    return kWantsLast && i >= count() ? Neighbours{keys - 1} : at(i, keys);
  }

  // The first and the last of `count` ranks from `begin` that are, counted from there. They cross if none is.
  SEGSORT_DEVICE Bounds<i64> wanted(i64 begin, i64 count, i64 keys) const { return wanted(begin, count, keys, runs()); }

  SEGSORT_DEVICE Bounds<i64> wanted(i64 begin, i64 count, i64 keys, int first_runs) const {
    Bounds<i64> found{count, -1};
#pragma unroll 1
    for (int i = 0; i < first_runs; ++i) {
      const Neighbours ranks = run(i, keys);
      const Bounds<i64> within{greater<i64>(ranks.low - begin, 0), lesser(ranks.high - begin, count - 1)};
      if (within.low <= within.high) found = {lesser(found.low, within.low), greater(found.high, within.high)};
    }
    return found;
  }
};

}  // namespace segsort
