// A running sum through tasks that blocks work on side by side, in one launch. Each task, a link, publishes its own
// count as soon as it knows it, and then the sum up to itself. A later link adds counts until it meets such a sum.
#pragma once

#include "block/team.cuh"

namespace segsort {

class Chain {
 public:
  // Sums stop growing here.
  static constexpr u64 kMost = (u64{1} << 56) - 1;

  // A word for the tickets, and one for each link. They start as zeros.
  SEGSORT_DEVICE explicit Chain(u64* words) : words_(simt::global(words)) {}

  // Calls run(link) with the whole block, for those that it takes. They are taken in order, so a block only ever waits
  // for blocks that are running.
  template <class Run>
  SEGSORT_DEVICE void for_each_link(const Team& team, i64& shared_ticket, i64 links, Run run) const {
    for (;;) {
      if (team.thread() == 0) shared_ticket = i64(simt::atomic_add(words_, u64{1}));
      team.sync();
      const i64 link = shared_ticket;
      if (simt::uniform(link >= links ? 1 : 0) != 0) return;
      run(link);
      team.sync();
    }
  }

  // For one warp, once for each link. Returns the sum of the earlier links' counts, back to the last one that restarts.
  SEGSORT_DEVICE u64 pass_on(int lane, i64 link, u64 count, bool restarts = false) const {
    if (lane == 0) publish(link, count, restarts);
    u64 before = 0;
    for (i64 nearest = link - 1 - lane * kLinksPerLane;; nearest -= kWarpSize * kLinksPerLane) {
      const u64 word = add_up(nearest);
      const int nearest_sum = lowest_bit(simt::ballot(word >= kIsSum));
      const u64 own = nearest_sum < 0 || lane <= nearest_sum ? word & kMost : 0;
      before = lesser(before + broadcast(warp_inclusive_sum(own, lane), kWarpSize - 1), kMost);
      if (nearest_sum >= 0) break;
    }
    if (lane == 0 && !restarts) publish(link, before + count, true);
    return before;
  }

 private:
  static constexpr u64 kIsCount = u64{1} << 62;
  static constexpr u64 kIsSum = u64{1} << 63;

  // A warp must look back faster than links are taken, or it would never meet a sum.
  static constexpr int kLinksPerLane = 4;

  // For a whole warp: one word for each lane's links, from its nearest back, once they have published.
  SEGSORT_DEVICE u64 add_up(i64 nearest) const {
    for (;; simt::pause()) {
      u64 words[kLinksPerLane];
#pragma unroll
      for (int i = 0; i < kLinksPerLane; ++i) words[i] = read(nearest - i);
      u64 sum = 0;
      bool has_sum = false;
      bool is_missing = false;
#pragma unroll
      for (const u64 word : words) {
        is_missing = is_missing || (!has_sum && word == 0);
        sum += has_sum ? 0 : word & kMost;
        has_sum = has_sum || word >= kIsSum;
      }
      if (simt::ballot(is_missing) == 0) return lesser(sum, kMost) | (has_sum ? kIsSum : kIsCount);
    }
  }

  SEGSORT_DEVICE void publish(i64 link, u64 number, bool is_sum) const {
    simt::store_relaxed(words_ + 1 + link, lesser(number, kMost) | (is_sum ? kIsSum : kIsCount));
  }
  SEGSORT_DEVICE u64 read(i64 link) const { return link < 0 ? kIsSum : simt::load_relaxed(words_ + 1 + link); }

  u64* words_;
};

}  // namespace segsort
