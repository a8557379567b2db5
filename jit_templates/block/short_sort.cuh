// A warp sorts short segments side by side: its tile is divided into equal bins, one for each segment.
#pragma once

#include "block/tile_sort.cuh"
#include "warp/bitonic.cuh"

namespace segsort {

struct alignas(16) Bin {
  i64 slot_zero;  // where slot 0 of the tile would be in the arrays, if the bin reached that far
  int end_slot;
};

struct BinLayout {
  const Bin* bins;
  int bin_bits;

  SEGSORT_DEVICE const Bin& bin(int slot) const { return bins[slot >> bin_bits]; }
  SEGSORT_DEVICE int first_of_bin(int slot) const { return slot >> bin_bits << bin_bits; }

  SEGSORT_DEVICE bool holds(int slot) const { return slot < bin(slot).end_slot; }
  SEGSORT_DEVICE i64 source(int slot) const { return bin(slot).slot_zero + slot; }
  SEGSORT_DEVICE i64 target(int slot) const { return source(slot); }
  SEGSORT_DEVICE i64 position(int slot, int from) const {
    return kIndex == Index::kInArray ? bin(slot).slot_zero + from : from - first_of_bin(slot);
  }
};

SEGSORT_DEVICE void sort_bins(const Tile& tile, const BinLayout& layout, const Route& route) {
  using Words = Row<u32, kItemsPerThread>;
  constexpr int kOriginBits = 8;
  constexpr u32 kOriginMask = (1U << kOriginBits) - 1;
  static_assert(kSlotsPerWarp == 1 << kOriginBits);

  const TileSort<BinLayout> sort(tile, layout, route);
  const auto keys = sort.load();
  const BitPrefix prefix(kImageIsWord ? Bounds{0, 0} : sort.bounds_of(keys), 32 - kOriginBits);
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i) {
    const int slot = tile.slot(i);
    const u32 word = kImageIsWord ? u32(image_of(keys[i])) : prefix(keys[i]) << kOriginBits | slot;
    tile.words[slot] = layout.holds(slot) ? word : ~0U;
  }
  tile.team.sync();

  const int first = tile.team.lane() * kItemsPerThread;
  const int bin_slots = 1 << layout.bin_bits;
  Words words = Words::load(tile.words + first);
  bitonic_sort(words, bin_slots / kItemsPerThread, tile.team.lane());
  words.store(tile.words + first);
  tile.team.sync();

  if (!prefix.exact()) {
    const Sequence sequence{layout.first_of_bin(first), layout.bin(first).end_slot, bin_slots};
    if (!sort.settle_ties(sequence, kOriginMask)) sort.sort_by_merging(sequence);
  }
  sort.finish(kOriginMask);
}

}  // namespace segsort
