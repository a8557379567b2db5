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
  int items_per_thread;
  int buckets_per_thousand;   // words
  int fullest_bucket;         // a bucket with more words is crowded
  int rounds;                 // of ordering neighbours, before the sort gives up
  int busy_threads_weight;    // as for ties; with 0, it never gives up early
  bool deals_crowds_in_turn;  // a warp at a time
  bool finds_buckets_twice;   // in place of keeping them in registers
};

}  // namespace segsort
