// A team is one or more neighbouring warps of a block that work together, with a barrier of their own.
#pragma once

#include "warp/collectives.cuh"

namespace segsort {

// The least and the greatest of some values.
template <class T>
struct Bounds {
  T low;
  T high;
};

template <class T>
struct Sums {
  T before;  // of the threads before this one
  T total;
};

struct Team {
  // What a warp tells the rest of its team. A field may be written again only after a barrier that follows its reading.
  struct Mailbox {
    alignas(u128) char bounds[sizeof(Bounds<Joined<u32, u128>>)];
    u64 sum;
  };

  // For all teams of a block.
  template <int kThreads>
  struct Storage {
    Mailbox mailboxes[kThreads / kWarpSize];
  };

  int lane;
  int warp;
  int warps;
  int barrier;
  Mailbox* mailboxes;  // one for each warp; null if the team has one warp, or only meets at barriers

  static SEGSORT_DEVICE Team of_warp() { return {lane_index(), 0, 1, 0, nullptr}; }

  template <int kThreads>
  static SEGSORT_DEVICE Team of_block(Storage<kThreads>* storage = nullptr) {
    return {lane_index(), simt::warp_index(), kThreads / kWarpSize, 0, storage ? storage->mailboxes : nullptr};
  }

  // Teams side by side. Only those of two warps or more use a barrier, so there are enough for teams that start in the
  // first 16 warps.
  template <int kThreads>
  static SEGSORT_DEVICE Team of_warps(int first_warp, int warps, Storage<kThreads>& storage) {
    return {lane_index(), simt::warp_index() - first_warp, warps, 1 + first_warp / 2, storage.mailboxes + first_warp};
  }

  SEGSORT_DEVICE int thread() const { return warp * kWarpSize + lane; }
  SEGSORT_DEVICE int threads() const { return warps * kWarpSize; }

  SEGSORT_DEVICE void sync() const { warps == 1 ? simt::sync_warp() : simt::barrier(barrier, threads()); }

  // A barrier with other teams, which are at other places in the code. The compiler takes all that follows such a one
  // for divergent, up to a barrier of the usual kind.
  template <int kBarrier>
  SEGSORT_DEVICE void meet_others(int threads_of_all) const {
    simt::barrier_anywhere<kBarrier>(threads_of_all);
    simt::barrier(barrier, threads());
  }

  // A barrier that counts the threads whose predicate holds.
  SEGSORT_DEVICE int count(bool predicate) const {
    if (warps == 1) simt::sync_warp();
    const int counted =
        warps > 1 ? simt::barrier_count(barrier, threads(), predicate) : simt::popcount(simt::ballot(predicate));
    return simt::uniform(counted);  // or a branch on it costs the whole kernel its uniform registers
  }

  SEGSORT_DEVICE bool any(bool predicate) const { return count(predicate) != 0; }

  // What a warp has put in the first field of its mailbox.
  template <class T>
  SEGSORT_DEVICE T& posted(int by_warp) const {
    return *reinterpret_cast<T*>(mailboxes[by_warp].bounds);
  }

  // The bounds of all threads' bounds. Also a barrier.
  template <class T>
  SEGSORT_DEVICE Bounds<T> combine(Bounds<T> bounds) const {
    bounds = {warp_min(bounds.low), warp_max(bounds.high)};
    if (warps > 1 && lane == 0) posted<Bounds<T>>(warp) = bounds;
    sync();
    if (warps == 1) return bounds;
    if (lane < warps) bounds = posted<Bounds<T>>(lane);
    return {warp_min(bounds.low), warp_max(bounds.high)};
  }

  // With more than one warp, the scans hold a barrier.
  template <class T>
  SEGSORT_DEVICE Sums<T> sums(T value) const {
    const T inclusive = warp_inclusive_sum(value, lane);
    if (warps == 1) return {inclusive - value, T(broadcast(inclusive, kWarpSize - 1))};
    return {exclusive_sum(value, inclusive), sum_of_warps<T>(warps)};
  }

  template <class T>
  SEGSORT_DEVICE T exclusive_sum(T value) const {
    return exclusive_sum(value, warp_inclusive_sum(value, lane));
  }

 private:
  template <class T>
  SEGSORT_DEVICE T exclusive_sum(T value, T inclusive_in_warp) const {
    const T before = inclusive_in_warp - value;
    if (warps == 1) return before;
    if (lane == kWarpSize - 1) mailboxes[warp].sum = inclusive_in_warp;
    sync();
    return before + sum_of_warps<T>(warp);
  }

  // What the first `count` warps have posted.
  template <class T>
  SEGSORT_DEVICE T sum_of_warps(int count) const {
    const int own = lane_index();  // anew, or its mailbox's address would be kept from one use to the next
    if constexpr (sizeof(T) == 4) return simt::warp_sum(own < count ? u32(mailboxes[own].sum) : 0);
    return T(warp_sum(own < count ? mailboxes[own].sum : 0));
  }
};

template <int kThreads>
SEGSORT_DEVICE void sync_block() {
  simt::barrier(0, kThreads);
}

}  // namespace segsort
