// A stable merge sort in shared memory, which takes about the same time on any keys.
#pragma once

#include "block/team.cuh"
#include "thread/network.cuh"

namespace segsort {

// The sequence that a thread helps to sort. A team may hold several side by side.
struct Sequence {
  int begin;  // its slots in the tile
  int end;
  int span;  // at least the length of every sequence of the team, and the same for all its threads
};

// How many of the first `taken` outputs of a stable merge come from the left run.
template <class Offset, class TakeRight>
SEGSORT_DEVICE Offset merge_path(Offset left_count, Offset right_count, Offset taken, TakeRight take_right) {
  Offset low = greater<Offset>(0, taken - right_count);
  Offset high = lesser(taken, left_count);
  while (low < high) {
    const Offset middle = (low + high) >> 1;
    if (take_right(middle, taken - 1 - middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

enum class Ties {
  kFree,     // equal elements are interchangeable
  kStable,   // they keep their order
  kTracked,  // and origins[s] ends as the slot that the element in slot s came from
};

// Thread t owns slots [t * kItems, (t + 1) * kItems). Only elements of the sequence are compared, and whatever `less`
// says, only they are produced.
template <int kItems, Ties kTies, class Element, class Less>
class MergeSort {
 public:
  SEGSORT_DEVICE MergeSort(const Team& team, Element* elements, u32* origins, Sequence sequence, Less less)
      : team_(team), elements_(elements), origins_(origins), sequence_(sequence), less_(less) {}

  // Needs a barrier between the elements' writing and this call, and ends with one.
  SEGSORT_DEVICE void sort() const {
    const int first = team_.thread() * kItems;
    sort_run<kFirstRun>(first);
    if constexpr (kFirstRun < kItems) sort_run<kItems - kFirstRun>(first + kFirstRun);
    team_.sync();

    // Each pass merges the rows of `threads` threads; the pass with one thread joins its own two runs.
    const int thread = (first - sequence_.begin) / kItems;
#pragma unroll 1
    for (int threads = kFirstRun < kItems ? 1 : 2; threads / 2 * kItems < sequence_.span; threads *= 2) {
      const int begin = first - (thread & (threads - 1)) * kItems;
      const int middle = begin + (threads == 1 ? kFirstRun : threads / 2 * kItems);
      merge<false>(begin, lesser(middle, sequence_.end), lesser(begin + threads * kItems, sequence_.end), first);
    }
  }

  // Merges the sorted slots before `middle` with the sorted rest, between barriers as for sort().
  SEGSORT_DEVICE void merge_halves(int middle) const {
    merge<true>(sequence_.begin, middle, sequence_.end, team_.thread() * kItems);
  }

 private:
  static constexpr bool kTracksOrigins = kTies == Ties::kTracked;

  // A long row, with its origins, would not fit in registers.
  static constexpr int kFirstRun = kItems > 9 ? (kItems + 1) / 2 : kItems;

  template <int kCount>
  SEGSORT_DEVICE void sort_run(int first) const {
    const int count = sequence_.end - first;
    if (!kTracksOrigins && count <= 0) return;
    constexpr int kStride = kCount == kItems ? kItems : 1;
    auto run = Row<Element, kCount, kStride>::load(elements_ + first);
    Row<u32, kCount, kStride> origins;
#pragma unroll
    for (int i = 0; i < kCount; ++i) origins[i] = first + i;
    run_network<kCount>([&](int lower, int upper) {
      const Element a = run[lower];
      const Element b = run[upper];
      const u32 a_origin = origins[lower];
      const u32 b_origin = origins[upper];
      const bool swap = upper < count && (kTies != Ties::kFree && b_origin < a_origin ? !less_(a, b) : less_(b, a));
      run[lower] = swap ? b : a;
      run[upper] = swap ? a : b;
      origins[lower] = swap ? b_origin : a_origin;
      origins[upper] = swap ? a_origin : b_origin;
    });
    run.store(elements_ + first);
    if constexpr (kTracksOrigins) origins.store(origins_ + first);
  }

  // Merges [begin, middle) with [middle, end), this thread producing the row at `first`.
  template <bool kOnlyPass>
  SEGSORT_DEVICE void merge(int begin, int middle, int end, int first) const {
    const bool active = first < end && (kOnlyPass || middle < end);
    int left = begin;
    int right = middle;
    u32 from_right = 0;
    Row<Element, kItems> merged{};  // defined, or the compiler keeps its registers all through the caller's loops
    if (active) {
      left += merge_path(middle - begin, end - middle, first - begin,
                         [&](int i, int j) { return less_(elements_[middle + j], elements_[begin + i]); });
      right += first - left;
      from_right = merge_row(left, middle, right, end, merged);
    }
    team_.sync();
    if (active) merged.store(elements_ + first);

    if constexpr (kTracksOrigins) {
      Row<u32, kItems> origins{};
      if (active) {
#pragma unroll
        for (int i = 0; i < kItems; ++i) {
          const int slot = lesser((from_right >> i & 1) != 0 ? right++ : left++, end - 1);
          origins[i] = kOnlyPass ? slot : origins_[slot];
        }
      }
      if constexpr (!kOnlyPass) team_.sync();
      if (kOnlyPass || active) origins.store(origins_ + first);
    }
    team_.sync();
  }

  // Returns a bit for each output that came from the right run.
  SEGSORT_DEVICE u32 merge_row(int left, int left_end, int right, int right_end, Row<Element, kItems>& merged) const {
    Element a = elements_[left];
    Element b = elements_[lesser(right, right_end - 1)];
    u32 from_right = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      // A tie takes the left run. That alone makes the merge stable.
      const bool take_right = right < right_end && (left >= left_end || less_(b, a));
      merged[i] = take_right ? b : a;
      from_right |= u32(take_right) << i;
      const Element next = elements_[lesser(take_right ? ++right : ++left, right_end - 1)];
      a = take_right ? a : next;
      b = take_right ? next : b;
    }
    return from_right;
  }

  Team team_;
  Element* elements_;
  u32* origins_;
  Sequence sequence_;
  Less less_;
};

}  // namespace segsort
