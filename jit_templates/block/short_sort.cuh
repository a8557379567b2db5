// Sorts the bins of a warp's tile, with a network.
#pragma once

#include "block/bin_layout.cuh"
#include "block/comparison_sort.cuh"
#include "block/word_sort.cuh"
#include "warp/bitonic.cuh"

namespace segsort {

constexpr int kBinOriginBits = 8;
constexpr u32 kBinOriginMask = (1U << kBinOriginBits) - 1;
static_assert(kSlotsPerWarp <= 1 << kBinOriginBits);

// For keys whose images are the words. Nulls stay in registers meanwhile.
template <int kItems>
SEGSORT_DEVICE void sort_bins_by_images(const Trip<BinLayout<kItems>>& trip) {
  const Tile& tile = trip.tile;
  const auto cells = load_key_cells(tile.team, trip.layout, trip.route.keys());
  TileNulls nulls(trip);
  nulls.find();
  for_each_slot<kItems>(tile.team, [&](Slot slot) { tile.words[slot] = u32(image_of(cells[slot.item])); });
  tile.team.sync();

  u32* row = tile.words + tile.team.lane * kItems;
  const auto unsorted = Row<u32, kItems>::load(row);
  Row<u32, kItems> words;
#pragma unroll
  for (int i = 0; i < kItems; ++i) words[i] = nulls.is_null(i) ? ~0U : unsorted[i];
  bitonic_sort<Unrolled::kYes>(words, trip.layout.lanes, tile.team.lane);
  words.store(row);
  tile.team.sync();
  nulls.insert(tile.words, unsorted);
  trip.keys().write([&](int slot) { return ordinal_with(tile.words[slot]); });
}

// A whole image above a word, in as few registers as they fit in.
struct WideWord {
  u32 word;
  Row<u32, sizeof(Image) / 4, 1> image;

  SEGSORT_DEVICE bool operator<(const WideWord& other) const {
    if constexpr (sizeof(Image) <= 8) {
      using Whole = Unsigned<2 * sizeof(Image)>;
      return (Whole{simt::bit_cast<Image>(image)} << 32 | word) <
             (Whole{simt::bit_cast<Image>(other.image)} << 32 | other.word);
    }
    const auto mine = simt::bit_cast<Image>(image);
    const auto theirs = simt::bit_cast<Image>(other.image);
    return mine < theirs || (mine == theirs && word < other.word);
  }
};

// For when too many prefixes tie. The words are sorted already, so the keys' come first in each bin.
template <int kItems>
SEGSORT_DEVICE void sort_bins_by_wide_words(const Trip<BinLayout<kItems>>& trip,
                                            const WordSort<BinLayout<kItems>>& sort) {
  const int first = trip.tile.team.lane * kItems;
  const int keys = sort.nulls().keys().end - first;
  auto words = Row<u32, kItems>::load(trip.tile.words + first);
  Row<WideWord, kItems, 1> wide;
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    const Image image = i < keys ? sort.image_in(words[i] & kBinOriginMask) : kGreatestImage;
    wide[i] = {words[i], simt::bit_cast<decltype(WideWord::image)>(image)};
  }
  bitonic_sort<Unrolled::kNo>(wide, trip.layout.lanes, trip.tile.team.lane);
#pragma unroll
  for (int i = 0; i < kItems; ++i) words[i] = wide[i].word;
  words.store(trip.tile.words + first);
  trip.tile.team.sync();
}

template <int kItems>
SEGSORT_DEVICE void sort_bins_by_prefixes(const Trip<BinLayout<kItems>>& trip) {
  constexpr int kPrefixBits = prefix_bits(kBinOriginBits);
  constexpr int kMostTieRounds = 5;
  constexpr bool kAlwaysExact = kOrdinalBits <= kPrefixBits;
  const Tile& tile = trip.tile;
  WordSort sort(trip);
  const auto ordinals = sort.load();
  const BitPrefix prefix(kAlwaysExact ? Bounds{0, kGreatestImage} : sort.bounds_of(ordinals), kPrefixBits);
  for_each_slot<kItems>(tile.team, [&](Slot slot) {
    // Nulls and empty slots take a prefix that puts them last in their bin.
    tile.words[slot] = ((sort.has_key(slot) ? prefix(ordinals[slot.item]) : ~0U) << kBinOriginBits) + slot;
  });
  tile.team.sync();

  u32* row = tile.words + tile.team.lane * kItems;
  auto words = Row<u32, kItems>::load(row);
  bitonic_sort<Unrolled::kYes>(words, trip.layout.lanes, tile.team.lane);
  words.store(row);
  tile.team.sync();

  if constexpr (!kAlwaysExact) {
    if (!prefix.exact() && !sort.template settle_ties<kMostTieRounds>(sort.nulls().keys().end, kBinOriginMask))
      sort_bins_by_wide_words(trip, sort);
  }
  sort.finish(kBinOriginMask);
}

template <int kItems>
SEGSORT_DEVICE void sort_bins(const Trip<BinLayout<kItems>>& trip) {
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
