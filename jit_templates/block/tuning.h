// The numbers that the block's sorts are given. policy.h has their values.
#pragma once

namespace segsort {

struct MergeSortTuning {
  int longest_network;    // a thread sorts a longer row as two runs, since it would not fit in registers
  int most_wide_origins;  // the longest row of elements over 32 bits that has its origins in registers beside it
};

struct TieTuning {
  int rounds;               // before it gives up
  int many_from_one_in;     // of a row's words: with more ties, the row is first checked as a whole
  int busy_threads_weight;  // it gives up early once this, times the share of busy threads and the round, is `rounds`
};

struct MendTuning {
  int pairs_per_thread;      // of words that it compares, over all groups
  int pairs_in_least_group;  // a group counts as so many at least, for the search that finds it
  int most_rows_one_in;      // with more of the rows in disorder, it does not begin
};

struct BucketSortTuning {
  int rounds;       // of ordering neighbours, after which it merges
  int busy_rounds;  // the same, if the round is multiplied by the share of threads that are still busy
};

struct CrowdTuning {
  int all_vote_below;  // keys of a bucket, for its pivot
  int voters_one_in;   // in a larger one
};

struct SpreadTuning {
  int buckets_per_thousand;  // keys. Not quite one each, so that keys at regular steps do not meet in one bank
  int cells_per_thread;      // to equalize
  int most_zooms;
  CrowdTuning crowds;
};

}  // namespace segsort
