// A warp sorts short segments side by side: its tile is divided into bins, one for each segment. A bin is an aligned
// power of two of rows, and each lane has one row.
#pragma once

#include "io/layout.cuh"

namespace segsort::plan {

// Narrow indices halve the cost of finding a slot. Rows count from the first of the warp's batch.
template <class Segments, class Offset = typename Segments::Offset>
using BinIndex = Choose<Segments::kAreRows || (sizeof(Offset) == 4 && Offset(-1) < Offset(1)), i32, i64>;

// What a row knows of its bin.
template <class Index>
struct alignas(2 * sizeof(Index)) Bin {
  Index slot_zero;  // where slot 0 of the tile would be in the arrays, if the bin reached that far
  int slots;  // from the top: the end of its items, the log of its lanes, its segment in the batch, its first slot

  static constexpr int kSegmentShift = 8;
  static constexpr int kLanesShift = 16;
  static constexpr int kEndShift = 19;

  static SEGSORT_DEVICE Bin of(int segment, i64 begin, int first_slot, int length, int lane_bits) {
    return {Index(begin - first_slot),
            (first_slot + length) << kEndShift | lane_bits << kLanesShift | segment << kSegmentShift | first_slot};
  }

  // The same bin in an array that has so many more items between its rows.
  SEGSORT_DEVICE Bin with_gap(i64 gap) const { return {Index(slot_zero + segment() * gap), slots}; }

  SEGSORT_DEVICE bool holds(int slot) const { return (slot + 1) << kEndShift <= slots; }
  SEGSORT_DEVICE int first_slot() const { return u8(slots); }
  SEGSORT_DEVICE u32 segment() const { return u8(slots >> kSegmentShift); }
  SEGSORT_DEVICE int lanes() const { return 1 << (slots >> kLanesShift & 7); }
  SEGSORT_DEVICE int end_slot() const { return slots >> kEndShift; }
};

// What a row knows of where its bin goes. Only top-k, quantiles and nulls need this.
struct alignas(16) BinOutput {
  i64 slot_zero;
  int end_slot;  // of the items that are kept
};

// io/layout.cuh says what a layout is.
template <int kRowItems, class Job>
struct BinLayout {
  using Window = typename Job::Window;
  static constexpr int kItems = kRowItems;
  static constexpr Reuse kAfterReads = Reuse::kLikely;
  static constexpr Reuse kAfterWrites = Reuse::kLikely;
  using Index = BinIndex<typename Job::Segments>;

  const Bin<Index>* bins;                 // by row
  const Bin<Index> (*stored)[kWarpSize];  // the same for each column of an input with rows, which has its own stride
  const BinOutput* outputs;
  int lanes;  // of this lane's bin
  int most_lanes;
  i64 first_segment;
  i64 origin;  // of the indices

  // A bit for each slot of this thread's stripe that has an item. Reads of shared memory bound a sort of bins, and all
  // but the sort of bare words ask often enough for this to pay.
  static constexpr bool kRemembersHeld = !Job::kTraits.keys_are_words();
  u32 held = kRemembersHeld ? find_held() : 0;

  static SEGSORT_DEVICE u32 row(int first, int step) {
    if constexpr (kWarpSize % kItems == 0) return u32(first) / kItems + step / kItems;
    return u32(first + step) * ceil_div(1 << 16, kItems) >> 16;
  }
  SEGSORT_DEVICE Bin<Index> bin(int first, int step) const { return bins[row(first, step)]; }

  SEGSORT_DEVICE bool holds(int first, int step) const { return bin(first, step).holds(first + step); }

  SEGSORT_DEVICE u32 find_held() const {
    u32 bits = 0;
    for_each_slot<kItems>(Team::of_warp(),
                          [&](Slot slot) { simt::add_if(holds(slot.first, slot.step()), bits, 1U << slot.item); });
    return bits;
  }

  SEGSORT_DEVICE bool keeps(int first, int step) const {
    return Window::kMayDrop ? first + step < outputs[row(first, step)].end_slot : holds(first, step);
  }

  // The first bin is never empty.
  SEGSORT_DEVICE i64 some_index(int first, int step) const {
    return origin + (holds(first, step) ? bin(first, step).slot_zero + first + step : bins[0].slot_zero);
  }

  template <class T>
  SEGSORT_DEVICE T* source(T* array, int first, int step) const {
    return simt::global(array + origin + first) + bin(first, step).slot_zero + step;
  }
  template <class T>
  SEGSORT_DEVICE T* target(T* array, int first, int step) const {
    return Window::kMayDrop ? simt::global(array + first) + outputs[row(first, step)].slot_zero + step
                            : source(array, first, step);
  }

  SEGSORT_DEVICE i64 index_in_array(int slot, int from) const { return origin + bin(slot, 0).slot_zero + from; }
  SEGSORT_DEVICE i64 index_in_segment(int slot, int from) const { return from - bin(slot, 0).first_slot(); }

  SEGSORT_DEVICE Sequence sequence(const Team& team) const {
    return {bins[team.lane].first_slot(), bins[team.lane].end_slot(), most_lanes * kItems};
  }

  SEGSORT_DEVICE Sums<int> sums(const Team& team, int value) const {
    const int inclusive = warp_inclusive_sum(value, team.lane);
    const int in_earlier_bins = shuffle(inclusive - value, team.lane & -lanes);
    return {inclusive - value - in_earlier_bins, shuffle(inclusive, team.lane | (lanes - 1)) - in_earlier_bins};
  }

  SEGSORT_DEVICE Destination destination(const Team& team) const {
    const BinOutput& output = outputs[team.lane];
    const int first_slot = bins[team.lane].first_slot();
    return {first_segment + bins[team.lane].segment(), output.slot_zero + first_slot, output.end_slot - first_slot};
  }
};

template <int kItems, class Job, class AnyColumn>
SEGSORT_DEVICE auto as_stored(const BinLayout<kItems, Job>& layout, const AnyColumn& /*column*/) {
  auto stored = layout;
  if (Job::Segments::kAreRows) stored.bins = layout.stored[AnyColumn::kRole];
  return stored;
}

// For a slot of this thread's stripe.
template <int kItems, class Job>
SEGSORT_DEVICE bool holds(const BinLayout<kItems, Job>& layout, Slot slot) {
  return layout.kRemembersHeld ? simt::has_bit(layout.held, slot.item) : layout.holds(slot.first, slot.step());
}

template <int kItems, class Job>
SEGSORT_DEVICE bool keeps(const BinLayout<kItems, Job>& layout, Slot slot) {
  return Job::Window::kMayDrop ? layout.keeps(slot.first, slot.step()) : holds(layout, slot);
}

// All bins are looked up first, since an asynchronous copy must wait for the reads of shared memory before it.
template <int kItems, class Job, class T, class Visit>
SEGSORT_DEVICE void for_each_source(const Team& team, const BinLayout<kItems, Job>& layout, T* array, Visit visit) {
  Stripe<T*, kItems> sources;
  for_each_slot<kItems>(team, [&](Slot slot) { sources[slot.item] = layout.source(array, slot.first, slot.step()); });
  for_each_slot<kItems>(team, [&](Slot slot) { visit(slot, sources[slot.item]); });
}

}  // namespace segsort::plan
