// The window of SEGSORT_SELECT: a few ranks among a segment's keys. Those of a long segment go where a sort would
// put them, and a pass may leave any other place of the sorted copy unwritten. A segment that is sorted whole on chip
// has a few places of its own after that copy, so it may overlap others.
#pragma once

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
  SEGSORT_DEVICE Neighbours at(int i, i64 keys) const {
    return neighbours_of(kMethod, state_at<WantedRanks>(args, kStateOffset), i, keys);
  }

  // The wanted ranks as runs, which may be empty.
  SEGSORT_DEVICE int runs() const { return count() + (kWantsLast ? 1 : 0); }
  SEGSORT_DEVICE Neighbours run(int i, i64 keys) const {
    return kWantsLast && i >= count() ? Neighbours{keys - 1} : at(i, keys);
  }

  // The places of a segment that is sorted on chip: one or two for each wanted rank, and one for the last key.
  static constexpr int kPlacesPerRank = kInterpolates ? 2 : 1;
  SEGSORT_DEVICE int places() const { return kPlacesPerRank * count() + (kWantsLast ? 1 : 0); }
  SEGSORT_DEVICE i64 first_place_of(i64 segment) const { return args.answer.first_found + segment * places(); }

  // Calls visit(place, rank) for the places of run i. The rank may be -1.
  template <class Visit>
  SEGSORT_DEVICE void for_places_of(int i, i64 keys, Visit visit) const {
    const Neighbours ranks = run(i, keys);
    visit(i * kPlacesPerRank, int(ranks.low));
    if (kInterpolates && ranks.high != ranks.low) visit(i * kPlacesPerRank + 1, int(ranks.high));
  }

  // Whether any rank from `begin` to before `end` is.
  SEGSORT_DEVICE bool wants(i64 begin, i64 end, i64 keys) const {
    bool is_wanted = false;
#pragma unroll 1
    for (int i = 0; i < runs(); ++i) {
      const Neighbours ranks = run(i, keys);
      is_wanted = is_wanted || (ranks.low < end && begin <= ranks.high);
    }
    return is_wanted && begin < end;
  }
};

}  // namespace segsort
