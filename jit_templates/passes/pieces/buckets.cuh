// The two bucket sorts of a piece: on an even scale between its bounds, and on a scale from a sample of its keys.
#pragma once

#include "block/bucket_sort.cuh"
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
using EvenBuckets = BucketSort<Job::kPolicy.pieces.even_buckets>;

template <class Job>
using SampledBuckets = BucketSort<Job::kPolicy.pieces.sampled_buckets>;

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
