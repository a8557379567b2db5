// A warp sorts short segments side by side: its tile is divided into equal bins, one for each segment.
#pragma once

#include "block/comparison_sort.cuh"
#include "block/word_sort.cuh"
#include "warp/bitonic.cuh"

namespace segsort {

// What a lane's row of slots knows of its bin. With one for each row, a slot finds its own at a constant step.
struct alignas(16) Bin {
  i64 slot_zero;  // where slot 0 of the tile would be in the arrays, if the bin reached that far
  int first_slot;
  int end_slot;  // of its items
};

struct BinLayout {
  const Bin* bins;

  SEGSORT_DEVICE Bin bin(int first, int step) const {
    return bins[u32(first) / kItemsPerThread + step / kItemsPerThread];
  }

  SEGSORT_DEVICE bool holds(int first, int step) const { return first + step < bin(first, step).end_slot; }

  // The first bin is never empty.
  SEGSORT_DEVICE i64 some_index(int first, int step) const {
    return holds(first, step) ? bin(first, step).slot_zero + first + step : bins[0].slot_zero;
  }

  template <class T>
  SEGSORT_DEVICE T* source(T* array, int first, int step) const {
    return simt::global(array + first) + bin(first, step).slot_zero + step;
  }
  template <class T>
  SEGSORT_DEVICE T* target(T* array, int first, int step) const {
    return source(array, first, step);
  }

  SEGSORT_DEVICE i64 position(int slot, int from) const {
    return kIndex == Index::kInArray ? bin(slot, 0).slot_zero + from : from - bin(slot, 0).first_slot;
  }
};

SEGSORT_DEVICE Sequence bin_of_lane(const Trip<BinLayout>& trip, int bin_slots) {
  const Bin& bin = trip.layout.bins[trip.tile.team.lane];
  return {bin.first_slot, bin.end_slot, bin_slots};
}

SEGSORT_DEVICE void sort_bins_by_words(const Trip<BinLayout>& trip, int bin_slots) {
  using Words = Row<u32, kItemsPerThread>;
  constexpr int kOriginBits = 8;
  constexpr u32 kOriginMask = (1U << kOriginBits) - 1;
  static_assert(kSlotsPerWarp == 1 << kOriginBits);

  const Tile& tile = trip.tile;
  const WordSort sort(trip);
  const Items<Image> ordinals = sort.load();
  const BitPrefix prefix(kImageIsWord ? Bounds{0, 0} : sort.bounds_of(ordinals), 32 - kOriginBits);
  for_each_slot(tile.team, [&](Slot slot) {
    // Empty slots come last in their bin, and take a prefix that keeps them there.
    const Image ordinal = ordinals[slot.item];
    tile.words[slot] = kImageIsWord ? u32(image_of(ordinal))
                                    : ((slot.held_in(trip.layout) ? prefix(ordinal) : ~0U) << kOriginBits) + slot;
  });
  tile.team.sync();

  const int first = tile.team.lane * kItemsPerThread;
  Words words = Words::load(tile.words + first);
  bitonic_sort(words, bin_slots / kItemsPerThread, tile.team.lane);
  words.store(tile.words + first);
  tile.team.sync();

  if (!prefix.exact()) {
    const Sequence sequence = bin_of_lane(trip, bin_slots);
    if (!sort.settle_ties(sequence, kOriginMask)) sort.sort_by_merging(sequence);
  }
  sort.finish(kOriginMask);
}

SEGSORT_DEVICE void sort_bins(const Trip<BinLayout>& trip, int bin_slots) {
  if constexpr (Less::kExists) {
    const ComparisonSort sort(trip);
    sort.sort(bin_of_lane(trip, bin_slots));
    sort.write();
  } else {
    sort_bins_by_words(trip, bin_slots);
  }
}

}  // namespace segsort
