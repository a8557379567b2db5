// The output of SEGSORT_RANK: for each item, at its place in the input, a number that says where the sort puts it.
#pragma once

#include "io/arguments.h"
#include "io/cell.cuh"

namespace segsort {

struct NoRanks {
  static constexpr bool kExist = false;
};

// Where an item stands in its sorted segment, from 0. A group is the items with equal keys.
template <class Count>
struct Standing {
  Count place;
  Count group;
  Count group_begin;
  Count group_end;
  bool is_null;
};

template <RankMethod kMethod, class Result, bool kOmits>
struct RankOutput {
  static constexpr bool kExist = true;
  static constexpr bool kOmitsNulls = kOmits;

  // The members of a Standing that the method looks at. All but the ordinal need the groups found.
  static constexpr bool kNeedsGroups = kMethod != RankMethod::kOrdinal;
  static constexpr bool kNeedsGroupNumber = kMethod == RankMethod::kDense;
  static constexpr bool kNeedsGroupBegin = kMethod == RankMethod::kMin || kMethod == RankMethod::kAverage;
  static constexpr bool kNeedsGroupEnd = kMethod == RankMethod::kMax || kMethod == RankMethod::kAverage;

  using Stored = Unsigned<sizeof(Result)>;

  static SEGSORT_DEVICE Stored* array(const Arguments& args) {
    return simt::global(static_cast<Stored*>(args.answer.results));
  }

  // Twice a rank is always whole. For a null that is omitted it is 1.
  template <class Count>
  static SEGSORT_DEVICE Count doubled(const Standing<Count>& standing) {
    if (kOmits && standing.is_null) return 1;
    switch (kMethod) {
      case RankMethod::kOrdinal:
        return 2 * standing.place + 2;
      case RankMethod::kDense:
        return 2 * standing.group + 2;
      case RankMethod::kMin:
        return 2 * standing.group_begin + 2;
      case RankMethod::kMax:
        return 2 * standing.group_end;
      default:
        return standing.group_begin + 1 + standing.group_end;
    }
  }

  template <class Count>
  static SEGSORT_DEVICE Stored stored(Count doubled_rank) {
    if constexpr (kOmits && Result(0.5) > 0) {
      if (doubled_rank == 1) return Stored(sizeof(Result) == 4 ? 0x7fc00000 : 0x7ff8ULL << 48);
    }
    if constexpr (kMethod == RankMethod::kAverage) return simt::bit_cast<Stored>(Result(doubled_rank) / 2);
    return simt::bit_cast<Stored>(Result(doubled_rank >> 1));
  }

  static SEGSORT_DEVICE u32 doubled_of(Stored rank) { return u32(simt::bit_cast<Result>(rank) * 2); }
};

// The inverse of unique keys is a dense rank through all segments, from 0.
template <class Result>
struct InverseOutput {
  static constexpr bool kExist = true;

  using Stored = Unsigned<sizeof(Result)>;

  static SEGSORT_DEVICE Stored* array(const Arguments& args) {
    return simt::global(static_cast<Stored*>(args.answer.inverse));
  }
  static SEGSORT_DEVICE i64 doubled(i64 group) { return 2 * group + 2; }
  static SEGSORT_DEVICE Stored stored(i64 doubled_rank) { return Stored((doubled_rank >> 1) - 1); }
  static SEGSORT_DEVICE u32 doubled_of(Stored group) { return u32(doubled(i64(group))); }
};

}  // namespace segsort
