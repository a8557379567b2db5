// A window says which ranks of each sorted segment are wanted, and where they go.
//   kMayDrop                    whether some may not be
//   kMaySkip                    whether some may not be, though all keep their places: see window/some_ranks.cuh
//   kept(segment, length)       how many are, from the first
//   target(segment, begin)      the index of the output where the first goes
//   slice(part, offset, length) of a part's sorted items, `length` from `offset` on
//   takes_unsorted(part)        whether a part's items may go to their places in any order
#pragma once

#include "io/operator.cuh"

namespace segsort {

// A sort: every item stays within its segment.
struct AllRanks {
  static constexpr bool kMayDrop = false;
  static constexpr bool kMaySkip = false;

  const Arguments& args;

  static SEGSORT_DEVICE i64 kept(i64 /*segment*/, i64 length) { return length; }
  static SEGSORT_DEVICE i64 target(i64 /*segment*/, i64 begin) { return begin; }
  static SEGSORT_DEVICE Part slice(const Part& part, i64 offset, i64 length) { return {part.begin + offset, length}; }
  static SEGSORT_DEVICE bool takes_unsorted(const Part& /*part*/) { return false; }
};

struct OneK {
  static SEGSORT_DEVICE i64 limit(const Arguments& /*args*/, i64 /*segment*/, i64 kept) { return kept; }
};

template <class Number, class Reader>
struct KPerSegment {
  static SEGSORT_DEVICE i64 limit(const Arguments& args, i64 segment, i64 kept) {
    const auto k = read_element<Reader, Number>(args, args.top_k.k_per_segment, segment);
    return k > 0 ? i64(lesser(u64(k), u64(kept))) : 0;
  }
};

// Top-k: each segment has k places in the output. Limit is OneK or KPerSegment.
template <class Limit>
struct FirstK {
  static constexpr bool kMayDrop = true;
  static constexpr bool kMaySkip = false;

  const Arguments& args;

  SEGSORT_DEVICE i64 kept(i64 segment, i64 length) const {
    return Limit::limit(args, segment, lesser(length, args.top_k.k));
  }
  SEGSORT_DEVICE i64 target(i64 segment, i64 /*begin*/) const { return segment * args.top_k.k; }
  static SEGSORT_DEVICE Part slice(const Part& part, i64 offset, i64 length) {
    return {part.begin + offset, length, part.target + offset, clamp<i64>(part.kept - offset, 0, length)};
  }
  SEGSORT_DEVICE bool takes_unsorted(const Part& part) const {
    return args.top_k.in_any_order && part.kept == part.length;
  }
};

}  // namespace segsort
