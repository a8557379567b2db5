// Two ways for a team to rank keys, whose time does not depend on them.
#pragma once

#include "block/team.cuh"
#include "warp/bitonic.cuh"

namespace segsort {

// For few words, which must all differ: each is compared with every other. Some thread calls place(rank, i) for each i
// below `count`. The team has a power of two of warps.
template <class WordAt, class Place>
SEGSORT_DEVICE void rank_by_pairs(const Team& team, int count, WordAt word_at, Place place) {
  constexpr int kAtOnce = 8;
  // As many lanes share the work for one word as the team has, or as leave each a full round.
  const int lane_bits = clamp(ceil_log2(team.threads()) - ceil_log2(count), 0, 3);
  const int lanes = 1 << lane_bits;
#pragma unroll 1
  for (int first = team.warp * kWarpSize >> lane_bits; first < count; first += team.threads() >> lane_bits) {
    const int mine = first + (team.lane >> lane_bits);
    const auto word = word_at(lesser(mine, count - 1));
    u32 rank = 0;
#pragma unroll 1
    for (int others = (team.lane & (lanes - 1)) * kAtOnce; others < count; others += lanes * kAtOnce) {
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const auto other = word_at(lesser(others + i, count - 1));
        simt::add_if(others + i < count && other < word, rank, 1U);
      }
    }
#pragma unroll
    for (int mask = 1; mask < 8; mask *= 2) rank += simt::shuffle_xor(rank, mask) * (mask < lanes ? 1 : 0);
    if (mine < count && (team.lane & (lanes - 1)) == 0) place(int(rank), mine);
  }
}

// A bitonic network over the rows of the team's first `warps` warps, a power of two. The other warps only keep the
// barriers company. `exchange` is shared memory with room for the rows, which may be in use until the first barrier.
template <class Word, int kCount>
SEGSORT_DEVICE void bitonic_sort(const Team& team, int warps, Row<Word, kCount>& words, Word* exchange) {
  const bool takes_part = team.warp < warps;
  const int threads = warps * kWarpSize;
  if (takes_part) bitonic_sort<Unrolled::kNo>(words, team.lane, kWarpSize, kWarpSize);
#pragma unroll 1
  for (int sorted = kWarpSize; sorted < threads; sorted *= 2) {
#pragma unroll 1
    for (int distance = sorted; distance >= kWarpSize; distance /= 2) {
      team.sync();
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        if (takes_part) exchange[i * threads + team.thread()] = words[i];
      }
      team.sync();
      if (!takes_part) continue;
      const bool mirrored = distance == sorted;
      const int partner = team.thread() ^ (mirrored ? 2 * sorted - 1 : distance);
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        const Word theirs = exchange[(mirrored ? kCount - 1 - i : i) * threads + partner];
        set_if((theirs < words[i]) != (partner < team.thread()), words[i], theirs);
      }
    }
    if (!takes_part) continue;
#pragma unroll 1
    for (int mask = kWarpSize / 2; mask > 0; mask /= 2) exchange_words<false>(words, mask, team.lane, true);
    run_network([] { return Network::bitonic(kCount); },
                [&](int lower, int upper) { order_words(words[lower], words[upper]); });
  }
}

}  // namespace segsort
