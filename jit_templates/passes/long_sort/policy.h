// The tuned numbers of the sort of long segments, and the sizes that follow from them.
#pragma once

#include "tile/shape.h"

namespace segsort::long_sort {

struct Policy {
  TileShape tile{};  // of all warps but the scout
  int resident_threads = 1024;

  int most_strips = 448;  // that a task gathers
  int strips_in_flight = 4;
  int most_chunks = 360;  // of a range that passes through the ring
  int most_fine_tiles = 163;
  bool has_limit_for_few = true;  // see longest_fine_of_few()

  int items_per_bucket = 256;
  int fewest_buckets = 128;
  int tiles_per_coarse_bucket = 48;
  int fewest_coarse_buckets = 64;
  int most_coarse_buckets = 256;

  int cut_warps = 4;
  int samples_per_thread = 9;  // odd, for the merge sort
  int items_per_sample = 64;
  int sample_cluster = 4;
  int clusters_below = 1 << 18;  // items

  int sparse_chunks = 8;  // that one block plans together, if only a few ranks are wanted
  int many_frequent_keys = 6;
  int small_per_block = 2;  // tiles, below which a dispatch is small

  // Pieces follow their tiles by so many chunks for each hundred blocks. With less, blocks wait; with more, the tiles
  // leave the cache. New tiles follow the pieces whose place in the ring they take by the slack.
  int lag = 75;
  int slack = 400;
  int looks = 6;                 // at what a task waits for, before the scout sees to the running one
  int most_blocks = 300;         // that the ring has room for
  int ring_bytes = 96 << 20;     // for items of up to 16 bytes. Wider ones get as many tiles as those
  int fewest_spare_tiles = 590;  // beside the longest range twice, even if that takes more bytes

  // The wanted ranks are bracketed if they lie within one in so many of a long range's, and the dispatch is large
  // enough for a further round. The bracket reaches so many standard deviations past them, and a few samples more.
  int bracketed_one_in = 6;
  int shortest_bracketed = 1 << 16;
  int brackets_from = 1 << 23;  // items
  float bracket_deviations = 4.2F;
  float bracket_margin = 3;

  int crowd = 8;  // lanes with one bucket, from which they are better counted by a vote

  constexpr int capacity() const { return tile.slots(); }
  constexpr int threads() const { return tile.threads + kWarpSize; }
  constexpr int most_samples() const { return cut_warps * kWarpSize * samples_per_thread; }

  // A chunk falls short of the capacity by a bucket or so, since a piece ends with a whole one.
  constexpr int widest_margin() const { return capacity() / 4; }
  constexpr i64 most_chunks_of(i64 length) const { return ceil_div<i64>(length, capacity() - widest_margin()); }

  // A longer range takes a coarse round first. That is safer for skewed keys, but few items are sooner done without.
  constexpr i64 longest_fine_of_few() const { return i64{most_chunks} * (capacity() - widest_margin()); }
  constexpr i64 longest_fine() const { return i64{most_fine_tiles} * capacity(); }
  constexpr bool is_coarse(i64 length, i64 all_items) const {
    return length > longest_fine() && (all_items > longest_fine_of_few() || !has_limit_for_few);
  }

  constexpr bool may_bracket(i64 length, i64 all_items) const {
    return length >= shortest_bracketed && all_items >= brackets_from;
  }

  // A shorter strip counts as so long, which keeps a chunk within most_strips.
  constexpr int least_weight() const { return ceil_div(capacity(), most_strips - 2); }

  // The counters of a tile's buckets fit its words. The last 32 are for the empty slots.
  constexpr int buckets_per_thread() const { return kWarpSize * kWarpSize / threads(); }
  constexpr int bucket_room() const { return buckets_per_thread() * tile.threads; }
  constexpr int most_buckets() const { return bucket_room() - kWarpSize; }
};

}  // namespace segsort::long_sort
