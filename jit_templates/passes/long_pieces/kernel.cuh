// Sorts whole segments that need more than half of a multiprocessor, a block for each. It is the kernel of the pieces
// with a larger tile, and takes the classes that are too large for that one.
#pragma once

#include "passes/pieces/kernel.cuh"

namespace segsort::long_pieces {

constexpr Policy with_long_tile(Policy policy) {
  policy.pieces.fewest_warps = policy.pieces.warps() + 1;
  policy.pieces.tile.threads = policy.long_pieces.threads;
  return policy;
}

template <class Job>
struct LongJob : Job {
  static constexpr Policy kPolicy = with_long_tile(Job::kPolicy);

  struct LongSegments {
    static constexpr bool kListsPiecesFromSpare = false;
    static constexpr bool kListsPiecesToSpare = false;
  };
};

template <class Job, class Pieces = pieces::Kernel<LongJob<Job>>>
struct Kernel : Pieces {
  static SEGSORT_DEVICE void run(const Job& job, typename Pieces::Storage& storage) {
    simt::trace(Path::kLongPieces);
    Pieces::run({job}, storage);
  }
};

}  // namespace segsort::long_pieces
