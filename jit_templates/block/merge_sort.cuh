// A stable merge sort in shared memory, which takes about the same time on any keys.
#pragma once

#include "block/slots.cuh"
#include "block/tuning.h"
#include "thread/network.cuh"
#include "thread/search.cuh"

namespace segsort {

struct Ascending {
  template <class T>
  SEGSORT_DEVICE bool operator()(T a, T b) const {
    return a < b;
  }
};

// What becomes of equal elements, and whether the sort says where each came from.
enum class Ties {
  kFree,     // equal elements are interchangeable
  kStable,   // they keep their order
  kTracked,  // and origins[s] ends as the slot that the element in slot s came from
  kCarried,  // or as what origins held for that slot
};

// Sorts in place, each thread a row of kItems; an odd count keeps rows clear of their neighbours' banks. Only elements
// of the sequence are compared, and whatever `less` says, only they are produced. If it declares a type MayBeNoOrder,
// each is produced exactly once; a team of several warps then needs its mailboxes.
template <MergeSortTuning kTuning, int kItems, Ties kTies, class Element, class Less = Ascending>
class MergeSort {
 public:
  // For a caller that has no other place for the elements, and does not ask for origins.
  template <int kThreads>
  struct Storage {
    Element elements[kThreads * kItems];
  };

  SEGSORT_DEVICE MergeSort(const Team& team, Element* elements, u32* origins, Sequence sequence, Less less = {})
      : team_(team), elements_(elements), origins_(origins), sequence_(sequence), less_(less) {}

  // Needs a barrier between the elements' writing and this call, and ends with one.
  SEGSORT_DEVICE void sort() const {
    const int first = first_slot();
    sort_run<kFirstRun>(first);
    if constexpr (kFirstRun < kItems) sort_run<kItems - kFirstRun>(first + kFirstRun);
    team_.sync();
    merge_rows(kFirstRun < kItems ? 1 : 2);
  }

  // The rounds of sort(), from the one that merges the rows of `threads` threads. A single thread merges its two runs.
  SEGSORT_DEVICE void merge_rows(int threads) const {
#pragma unroll 1
    for (; threads / 2 * kItems < sequence_.span; threads *= 2) {
      const int first = first_slot();
      const int thread = u32(first - sequence_.begin) / kItems;
      const int begin = first - (thread & (threads - 1)) * kItems;
      const int middle = begin + (threads == 1 ? kFirstRun : threads / 2 * kItems);
      merge(begin, lesser(middle, sequence_.end), lesser(begin + threads * kItems, sequence_.end), first, threads);
    }
  }

 private:
  static constexpr bool kMayBeNoOrder = requires { typename Less::MayBeNoOrder; };
  static constexpr bool kTracksOrigins = kTies == Ties::kTracked || kTies == Ties::kCarried;

  // Where origins do not fit in registers, a merge notes which run each element came from, and looks them up later.
  static constexpr bool kOriginsFit = sizeof(Element) <= 4 || kItems <= kTuning.most_wide_origins;

  // A merge follows its runs by their addresses, which saves a multiplication for each read.
  using Address = simt::SharedAddress;
  static constexpr int kSize = sizeof(Element);

  struct MergedRow {
    Row<Element, kItems> elements;
    Row<u32, kItems> origins;
    Address left;  // of the next element of each run
    Address right;
    u32 took_right;  // a bit for each element
  };

  static constexpr int kFirstRun = kItems > kTuning.longest_network ? (kItems + 1) / 2 : kItems;

  // Where this thread's row starts. Wide elements leave no register for the lane, so it is read anew.
  SEGSORT_DEVICE int first_slot() const {
    return (team_.warp * kWarpSize + (sizeof(Element) > 4 ? lane_index() : team_.lane)) * kItems;
  }

  template <int kCount>
  SEGSORT_DEVICE void sort_run(int first) const {
    const int count = sequence_.end - first;
    constexpr int kStride = kCount == kItems ? kItems : 1;
    Row<u32, kCount, kStride> origins;
#pragma unroll
    for (int i = 0; i < kCount; ++i) origins[i] = kTies == Ties::kCarried ? origins_[first + i] : first + i;
    if (count > 1) {
      // Empty slots take a copy of an element, so that every comparison can be made without a branch.
      auto run = Row<Element, kCount, kStride>::load(elements_ + first);
#pragma unroll
      for (int i = 2; i < kCount; ++i) run[i] = i < count ? run[i] : run[0];
      run_network([] { return kTies == Ties::kFree ? Network::sorting(kCount) : Network::stable(kCount); },
                  [&](int lower, int upper) {
                    const bool disordered = less_(run[upper], run[lower]);
                    swap_if(disordered && upper < count, run[lower], run[upper]);
                    swap_if(disordered && upper < count, origins[lower], origins[upper]);
                  });
      run.store(elements_ + first);
    }
    if constexpr (kTracksOrigins) origins.store(origins_ + first);
  }

  // Merges [begin, middle) with [middle, end) by so many threads, this one producing the row at `first`.
  SEGSORT_DEVICE void merge(int begin, int middle, int end, int first, int threads) const {
    bool active = first < end && middle < end;
    // Initialised, or the compiler keeps its registers all through the caller's loops.
    MergedRow row{};
    // Where the row starts in the left run, and where the next one should. Each merge starts at its first row.
    Address start = address_of(first);
    Address stop = address_of(first + kItems);
    if (active) {
      // The row starts where the two runs' indices add up to this, and the left one is the first that must wait.
      const int sum = middle + first;
      const Address last_right = address_of(sum - 1);
      const int left = first_true(greater(begin, sum - end), lesser(first, middle),
                                  [&](int i) { return less_(at(last_right - i * kSize), elements_[i]); });
      start = row.left = address_of(left);
      row.right = address_of(sum - left);
      merge_row(row, address_of(middle), address_of(end));
      if (row.left < address_of(middle) || row.right < address_of(end)) stop = row.left;
      // The same again, which then needs no register meanwhile.
      if constexpr (kTracksOrigins && !kOriginsFit)
        start = row.left - (kItems - simt::popcount(row.took_right)) * kSize;
    }
    if constexpr (!kMayBeNoOrder) {
      team_.sync();
    } else if (!rows_join(start, stop, threads)) {
      simt::trace(Path::kMergeSortGivenUp);
      active = false;
    }
    if (active) row.elements.store(elements_ + first_slot());
    if constexpr (kTracksOrigins && !kOriginsFit) {
      row.took_right = simt::opaque(row.took_right);
      if (active) {
#pragma unroll
        for (int i = kItems - 1; i >= 0; --i)
          row.origins[i] = origin_of((row.took_right >> i & 1) != 0 ? row.right -= kSize : row.left -= kSize);
      }
      team_.sync();
    }
    if (kTracksOrigins && active) row.origins.store(origins_ + first_slot());
    team_.sync();
  }

  // Whether each row of this merge ends, in the left run, where the next starts. With a comparator that is no order
  // they may not, and would lose some elements and repeat others; the merge is then given up. Also a barrier.
  SEGSORT_DEVICE bool rows_join(Address start, Address stop, int threads) const {
    const int lane = lane_index();
    const bool has_gap = stop != shuffle(start, lane + 1) && lane < kWarpSize - 1;
    const bool spans_warps = team_.warps > 1 && threads > kWarpSize;
    const u32 gaps = simt::ballot(has_gap);
    const auto of_warp = [&](int warp) -> Bounds<Address>& { return team_.template posted<Bounds<Address>>(warp); };
    // A warp with gaps posts what matches neither neighbour.
    if (spans_warps && lane == 0) of_warp(team_.warp).low = gaps != 0 ? -1 : start;
    if (spans_warps && lane == kWarpSize - 1) of_warp(team_.warp).high = gaps != 0 ? -2 : stop;
    team_.sync();
    if (!spans_warps) return gaps == 0 || (gaps >> (lane & -threads) & low_bits(threads)) == 0;
    const int warp = lesser(lane, team_.warps - 2);
    return simt::ballot(of_warp(warp).high != of_warp(warp + 1).low) == 0;
  }

  SEGSORT_DEVICE Address address_of(int slot) const { return simt::address_in_shared(elements_) + slot * kSize; }
  static SEGSORT_DEVICE Element at(Address address) { return simt::shared_at<Element>(address); }

  SEGSORT_DEVICE u32 origin_of(Address element) const {
    const auto bytes = u32(element - address_of(0));
    return simt::shared_at<u32>(simt::address_in_shared(origins_) +
                                bytes * greater(4 / kSize, 1) / greater(kSize / 4, 1));
  }

  SEGSORT_DEVICE void merge_row(MergedRow& row, Address left_end, Address right_end) const {
    Element a = at(row.left);
    Element b = at(lesser(row.right, right_end - kSize));
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      // A tie takes the left run. That alone makes the merge stable. All three are worked out, to leave no branch.
      const bool right_is_less = less_(b, a);
      const bool has_right = row.right < right_end;
      const bool has_left = row.left < left_end;
      const bool take_right = has_right && (!has_left || right_is_less);
      const Address taken = take_right ? row.right : row.left;
      row.elements[i] = simt::paired(take_right ? b : a);
      if constexpr (kTracksOrigins && kOriginsFit) row.origins[i] = origin_of(taken);
      if constexpr (kTracksOrigins && !kOriginsFit) simt::add_if(take_right, row.took_right, 1U << i);
      const Element next = at(lesser(taken + kSize, right_end - kSize));
      if (take_right) {
        b = next;
        row.right += kSize;
      } else {
        a = next;
        row.left += kSize;
      }
    }
  }

  Team team_;
  Element* elements_;
  u32* origins_;
  Sequence sequence_;
  Less less_;
};

}  // namespace segsort
