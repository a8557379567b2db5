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

// And of where its bin goes, for top-k and nulls.
struct alignas(16) BinOutput {
  i64 slot_zero;
  int end_slot;  // of the items that are kept
  int segment;   // in the warp's batch
};

struct BinLayout {
  const Bin* bins;
  const BinOutput* outputs;
  int bin_slots;
  i64 first_segment;

  static SEGSORT_DEVICE u32 row(int first, int step) { return u32(first) / kItemsPerThread + step / kItemsPerThread; }
  SEGSORT_DEVICE Bin bin(int first, int step) const { return bins[row(first, step)]; }

  SEGSORT_DEVICE bool holds(int first, int step) const { return first + step < bin(first, step).end_slot; }

  SEGSORT_DEVICE bool keeps(int first, int step) const {
    return kTopK ? first + step < outputs[row(first, step)].end_slot : holds(first, step);
  }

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
    return kTopK ? simt::global(array + first) + outputs[row(first, step)].slot_zero + step
                 : source(array, first, step);
  }

  SEGSORT_DEVICE i64 position(int slot, int from) const {
    return kIndex == Index::kInArray ? bin(slot, 0).slot_zero + from : from - bin(slot, 0).first_slot;
  }

  SEGSORT_DEVICE Sequence sequence(const Team& team) const {
    return {bins[team.lane].first_slot, bins[team.lane].end_slot, bin_slots};
  }

  SEGSORT_DEVICE Sums<int> sums(const Team& team, int value) const {
    const int lanes = bin_slots / kItemsPerThread;
    const int inclusive = warp_inclusive_sum(value, team.lane);
    const int in_earlier_bins = broadcast(inclusive - value, team.lane & -lanes);
    return {inclusive - value - in_earlier_bins, broadcast(inclusive, team.lane | (lanes - 1)) - in_earlier_bins};
  }

  SEGSORT_DEVICE Destination destination(const Team& team) const {
    const BinOutput& output = outputs[team.lane];
    const int first_slot = bins[team.lane].first_slot;
    return {first_segment + output.segment, output.slot_zero + first_slot, output.end_slot - first_slot};
  }
};

using WordRow = Row<u32, kItemsPerThread>;

// For keys whose images are the words. Nulls stay in registers meanwhile.
SEGSORT_DEVICE void sort_bins_by_images(const Trip<BinLayout>& trip) {
  const Tile& tile = trip.tile;
  const Items<KeyCell> cells = load_key_cells(tile.team, trip.layout, trip.route.keys(), 0);
  TileNulls nulls(trip);
  nulls.find();
  for_each_slot(tile.team, [&](Slot slot) { tile.words[slot] = u32(image_of(cells[slot.item])); });
  tile.team.sync();

  u32* row = tile.words + tile.team.lane * kItemsPerThread;
  const WordRow unsorted = WordRow::load(row);
  WordRow words;
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i) words[i] = nulls.is_null(i) ? ~0U : unsorted[i];
  bitonic_sort(words, trip.layout.bin_slots / kItemsPerThread, tile.team.lane);
  words.store(row);
  tile.team.sync();
  nulls.insert(tile.words, unsorted);
  trip.keys().write([&](int slot) { return ordinal_with(tile.words[slot]); });
}

SEGSORT_DEVICE void sort_bins_by_prefixes(const Trip<BinLayout>& trip) {
  constexpr int kOriginBits = 8;
  constexpr u32 kOriginMask = (1U << kOriginBits) - 1;
  static_assert(kSlotsPerWarp == 1 << kOriginBits);

  const Tile& tile = trip.tile;
  WordSort sort(trip);
  const Items<Image> ordinals = sort.load();
  constexpr int kPrefixBits = prefix_bits(kOriginBits);
  const BitPrefix prefix(kOrdinalBits <= kPrefixBits ? Bounds{0, kGreatestImage} : sort.bounds_of(ordinals),
                         kPrefixBits);
  for_each_slot(tile.team, [&](Slot slot) {
    // Nulls and empty slots take a prefix that puts them last in their bin.
    tile.words[slot] = ((sort.has_key(slot) ? prefix(ordinals[slot.item]) : ~0U) << kOriginBits) + slot;
  });
  tile.team.sync();

  const int first = tile.team.lane * kItemsPerThread;
  WordRow words = WordRow::load(tile.words + first);
  bitonic_sort(words, trip.layout.bin_slots / kItemsPerThread, tile.team.lane);
  words.store(tile.words + first);
  tile.team.sync();

  if (!prefix.exact() && !sort.settle_ties(sort.nulls().keys().end, kOriginMask)) sort.sort_by_merging();
  sort.finish(kOriginMask);
}

SEGSORT_DEVICE void sort_bins(const Trip<BinLayout>& trip) {
  if constexpr (Less::kExists) {
    const ComparisonSort sort(trip);
    sort.sort();
    sort.write();
  } else if constexpr (kImageIsWord) {
    sort_bins_by_images(trip);
  } else {
    sort_bins_by_prefixes(trip);
  }
}

}  // namespace segsort
