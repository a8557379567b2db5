// A team is one or more neighbouring warps of a block that work on one tile, with a barrier of their own.
#pragma once

#include "keys/image.cuh"
#include "warp/collectives.cuh"

namespace segsort {

// What a warp tells the rest of its team. A field may be written again only after a barrier that follows its reading.
struct Mailbox {
  Bounds bounds;
  u64 sum;
};

template <class T>
struct Sums {
  T before;  // of the threads before this one
  T total;
};

struct Team {
  int lane;
  int warp;
  int warps;
  int barrier;
  Mailbox* mailboxes;  // one for each warp

  static SEGSORT_DEVICE Team of_warp() { return {lane_index(), 0, 1, 0, nullptr}; }
  static SEGSORT_DEVICE Team of_block(Mailbox* mailboxes) {
    return {lane_index(), simt::warp_index(), kBlock.threads / kWarpSize, 0, mailboxes};
  }

  // Wide images leave no register for the lane.
  SEGSORT_DEVICE int thread() const { return warp * kWarpSize + (sizeof(Image) > 4 ? lane_index() : lane); }
  SEGSORT_DEVICE int threads() const { return warps * kWarpSize; }

  SEGSORT_DEVICE void sync() const { warps == 1 ? simt::sync_warp() : simt::barrier(barrier, threads()); }

  // A barrier that counts the threads whose predicate holds.
  SEGSORT_DEVICE int count(bool predicate) const {
    if (warps > 1) return simt::barrier_count(barrier, threads(), predicate);
    simt::sync_warp();
    return simt::popcount(simt::ballot(predicate));
  }

  SEGSORT_DEVICE bool any(bool predicate) const { return count(predicate) != 0; }

  // The bounds of all threads' bounds. Also a barrier.
  SEGSORT_DEVICE Bounds combine(Bounds bounds) const {
    bounds = {warp_min(bounds.low), warp_max(bounds.high)};
    if (warps > 1 && lane == 0) mailboxes[warp].bounds = bounds;
    sync();
    if (warps == 1) return bounds;
    if (lane < warps) bounds = mailboxes[lane].bounds;
    return {warp_min(bounds.low), warp_max(bounds.high)};
  }

  template <class T>
  SEGSORT_DEVICE Sums<T> sums(T value) const {
    const T inclusive = warp_inclusive_sum(value, lane);
    if (warps == 1) return {inclusive - value, T(broadcast(inclusive, kWarpSize - 1))};
    Sums<T> sums{exclusive_sum(value, inclusive), 0};
    if constexpr (sizeof(T) == 4) {
      sums.total = simt::warp_sum(lane < warps ? u32(mailboxes[lane].sum) : 0);
    } else {
      for (int other = 0; other < warps; ++other) sums.total += mailboxes[other].sum;
    }
    return sums;
  }

  template <class T>
  SEGSORT_DEVICE T exclusive_sum(T value) const {
    return exclusive_sum(value, warp_inclusive_sum(value, lane));
  }

  template <class T>
  SEGSORT_DEVICE T exclusive_sum(T value, T inclusive_in_warp) const {
    T before = inclusive_in_warp - value;
    if (warps == 1) return before;
    if (lane == kWarpSize - 1) mailboxes[warp].sum = inclusive_in_warp;
    sync();
    if constexpr (sizeof(T) == 4) {
      before += simt::warp_sum(lane < warp ? u32(mailboxes[lane].sum) : 0);
    } else {
      for (int earlier = 0; earlier < warp; ++earlier) before += mailboxes[earlier].sum;
    }
    return before;
  }
};

SEGSORT_DEVICE void sync_block() { simt::barrier(0, kBlock.threads); }

template <class Storage>
SEGSORT_DEVICE Storage& shared_storage() {
  static_assert(sizeof(Storage) <= kBlock.shared_bytes, "the tuning must cover this kernel's storage");
  return *static_cast<Storage*>(simt::shared_memory());
}

}  // namespace segsort
