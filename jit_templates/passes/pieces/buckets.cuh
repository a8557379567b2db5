// What the sorts of a piece by buckets have in common.
#pragma once

#include "block/bucket_sort.cuh"
#include "passes/pieces/bucket_record.cuh"
#include "tile/octave_scale.cuh"
#include "tile/sampled_scale.cuh"

namespace segsort::pieces {

// What a bucket sort must put in order, for a piece with so many nulls.
template <class Job, class Io>
SEGSORT_DEVICE auto wanted_words(const Io& io, int nulls) {
  if constexpr (Job::Window::kMayDrop) {
    const int keys = io.layout.to.kept - Job::Order::Nulls::keys_begin(nulls);
    return LeastWords{io.sparse ? greater(keys, 1) : Io::Tile::kShape.slots()};
  } else {
    return AllWords{};
  }
}

template <class Job>
using Buckets = BucketSort<Job::kPolicy.pieces.buckets>;

// Zeroes the tile's words, for another sort or histogram. Also a barrier.
template <class Job>
SEGSORT_DEVICE void clear_buckets(const auto& tile) {
  Buckets<Job>(tile.team, tile.words).clear();
  tile.team.sync();
}

// The words of this thread's stripe. Also a barrier, after which the tile's are free.
template <class Words, class Tile>
SEGSORT_DEVICE Words take_words(const Tile& tile) {
  Words words;
  for_each_slot<Tile::kShape.items_per_thread>(tile.team, [&](Slot slot) { words[slot.item] = tile.words[slot]; });
  tile.team.sync();
  return words;
}

template <class Job>
using PieceScale =
    SampledScale<Job::kPolicy.pieces.ranks, typename Job::Order::Encoding, Job::kPolicy.pieces.tile.items_per_thread>;

}  // namespace segsort::pieces
