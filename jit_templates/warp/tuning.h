// The numbers that the warp's primitives are given. policy.h has their values.
#pragma once

namespace segsort {

struct RankEstimateTuning {
  // Keys are taken to be evenly spread up to so many times a pivot's shorter reach, or the gap to its nearest sample.
  int even_reaches;
  int even_gaps;

  int full_half_octaves;   // from there, distances count in full for so long
  int far_octaves_as_one;  // and then this many times less
  int copies_one_in;       // of a lane's positions, at least so many are for its pivot's copies
};

}  // namespace segsort
