// The fine chunks of a round are numbered through, and their tiles take the places of a ring in that order.
#pragma once

#include "passes/long_sort/intake.cuh"

namespace segsort::long_sort {

struct Ring {
  u32 chunks;
  u32 tiles;
  u32 lag;  // in chunks, from a tile to its piece

  // The host leaves room for all chunks, or for the longest range twice. Then a piece follows all tiles of its range,
  // and a tile all pieces of the range that had its place. More room only keeps waits rare.
  template <class Job>
  static SEGSORT_DEVICE Ring of(const RoundView<Job>& round) {
    const auto chunks = u32(round.taken().fine_chunks);
    const auto longest = u32(round.taken().most_chunks);
    const u32 room = round.tables().ring_tiles;
    const u32 wanted_lag = simt::block_count() * Job::kPolicy.long_sort.lag / 100;
    const u32 wanted_slack = simt::block_count() * Job::kPolicy.long_sort.slack / 100;
    const u32 further_lag = chunks <= room ? wanted_lag : lesser(wanted_lag, (room - 2 * longest) / 2);
    return {chunks, lesser(room, 2 * longest + wanted_lag + wanted_slack), lesser(chunks, longest + further_lag)};
  }
};

}  // namespace segsort::long_sort
