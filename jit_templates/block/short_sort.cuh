// A warp sorts short segments side by side: its tile is divided into equal bins, one for each segment.
#pragma once

#include "block/tile_sort.cuh"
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

SEGSORT_DEVICE void sort_bins(const Tile& tile, const BinLayout& layout, int bin_slots, const Route& route) {
  using Words = Row<u32, kItemsPerThread>;
  constexpr int kOriginBits = 8;
  constexpr u32 kOriginMask = (1U << kOriginBits) - 1;
  static_assert(kSlotsPerWarp == 1 << kOriginBits);

  const TileSort<BinLayout> sort(tile, layout, route);
  const auto keys = sort.load();
  const BitPrefix prefix(kImageIsWord ? Bounds{0, 0} : sort.bounds_of(keys), 32 - kOriginBits);
  tile.for_each_slot([&](Slot slot) {
    // Empty slots come last in their bin, and take a prefix that keeps them there.
    const Image key = keys[slot.item];
    tile.words[slot] =
        kImageIsWord ? u32(image_of(key)) : ((slot.held_in(layout) ? prefix(key) : ~0U) << kOriginBits) + slot;
  });
  tile.team.sync();

  const int first = tile.team.lane * kItemsPerThread;
  Words words = Words::load(tile.words + first);
  bitonic_sort(words, bin_slots / kItemsPerThread, tile.team.lane);
  words.store(tile.words + first);
  tile.team.sync();

  if (!prefix.exact()) {
    const Sequence sequence{layout.bin(first, 0).first_slot, layout.bin(first, 0).end_slot, bin_slots};
    if (!sort.settle_ties(sequence, kOriginMask)) sort.sort_by_merging(sequence);
  }
  sort.finish(kOriginMask);
}

}  // namespace segsort
