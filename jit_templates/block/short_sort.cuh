// Sorts the bins of a warp's tile, with a network.
#pragma once

#include "block/bin_layout.cuh"
#include "block/comparison_sort.cuh"
#include "block/word_sort.cuh"
#include "warp/bitonic.cuh"
#include "warp/select.cuh"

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
  bitonic_sort<Unrolled::kYes>(words, tile.team.lane, trip.layout.lanes, trip.layout.most_lanes);
  words.store(row);
  tile.team.sync();
  nulls.insert(tile.words, unsorted);
  trip.keys().write([&](int slot) { return ordinal_with(tile.words[slot]); });
}

// A whole image above a word, in as few registers as they fit in.
struct WideWord {
  u32 word;
  Words32<Image> image;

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

// For when too many prefixes tie. Takes the tile's words in any order within their bins, and leaves them sorted.
template <int kItems, class Wide = Choose<kImageIsItem, Image, WideWord>>
SEGSORT_DEVICE void sort_bins_by_whole_keys(const Trip<BinLayout<kItems>>& trip,
                                            const WordSort<BinLayout<kItems>>& sort) {
  const Tile& tile = trip.tile;
  const int first = tile.team.lane * kItems;
  const int held = trip.layout.sequence(tile.team).end - first;
  auto words = Row<u32, kItems>::load(tile.words + first);
  Row<Wide, kItems, 1> wide;
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    const bool is_key = kNullable ? words[i] < ~kBinOriginMask : i < held;
    const Image image = is_key ? sort.image_in(words[i] & kBinOriginMask) : kGreatestImage;
    if constexpr (kImageIsItem) {
      wide[i] = image;
    } else {
      wide[i] = {words[i], simt::bit_cast<Words32<Image>>(image)};
    }
  }
  bitonic_sort<Unrolled::kNo>(wide, tile.team.lane, trip.layout.lanes, trip.layout.most_lanes);
  tile.team.sync();
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    if constexpr (kImageIsItem) {
      tile.keys[first + i] = KeyCell(ordinal_with(wide[i]));
      words[i] = first + i;
    } else {
      words[i] = wide[i].word;
    }
  }
  words.store(tile.words + first);
  tile.team.sync();
}

// Whether some neighbouring lanes' keys are out of order behind one prefix. That is all but unseen in keys that
// prefixes tell apart, and likely in others.
SEGSORT_DEVICE bool prefixes_look_blind(Image ordinal, u32 word, int lane) {
  const Image image = image_of(ordinal);
  const auto inverted = [&](int distance) {
    const bool ties = (word ^ simt::shuffle_xor(word, distance)) <= kBinOriginMask && word < ~kBinOriginMask;
    return shuffle_xor(image, distance) < image && (lane & distance) == 0 && ties;
  };
  const bool next_door = inverted(1);
  return simt::ballot(inverted(2) || next_door) != 0;
}

// For top-k with a small k: puts only the kept words in their places. Returns false, and changes nothing, if more are
// kept than picking is good for, or if prefixes do not tell the picks from each other and from the next word.
template <int kItems>
SEGSORT_DEVICE bool pick_from_bins(const Trip<BinLayout<kItems>>& trip, bool exact) {
  constexpr int kMostKept = 4;
  const Team& team = trip.tile.team;
  const int kept = int(warp_max(u32(trip.layout.destination(team).kept)));
  if (kept > kMostKept) return false;
  u32* row = trip.tile.words + team.lane * kItems;
  const auto least =
      least_words<kMostKept + 1>(Row<u32, kItems>::load(row), kept + 1, trip.layout.lanes, trip.layout.most_lanes);
  const Sequence bin = trip.layout.sequence(team);
  const int length = team.lane * kItems == bin.begin ? bin.end - bin.begin : 0;
  bool ties = false;
#pragma unroll
  for (int i = 0; i < kMostKept; ++i)
    ties = ties || (i < kept && i + 1 < length && (least[i] ^ least[i + 1]) <= kBinOriginMask &&
                    (!kNullable || least[i] < ~kBinOriginMask));
  if (!exact && simt::ballot(ties) != 0) return false;
#pragma unroll
  for (int i = 0; i < kMostKept; ++i) row[i] = least[i];
  team.sync();
  return true;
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
  Items<u32, kItems> made;
  for_each_slot<kItems>(tile.team, [&](Slot slot) {
    // Nulls and empty slots take a prefix that puts them last in their bin.
    tile.words[slot] = made[slot.item] =
        ((sort.has_key(slot) ? prefix(ordinals[slot.item]) : ~0U) << kBinOriginBits) + slot;
  });
  tile.team.sync();

  if constexpr (kTopK) {
    if (pick_from_bins(trip, prefix.exact())) return sort.finish(kBinOriginMask);
  }
  bool sorted = kAlwaysExact || prefix.exact() || !prefixes_look_blind(ordinals[0], made[0], tile.team.lane);
  if (sorted) {
    u32* row = tile.words + tile.team.lane * kItems;
    auto words = Row<u32, kItems>::load(row);
    bitonic_sort<Unrolled::kYes>(words, tile.team.lane, trip.layout.lanes, trip.layout.most_lanes);
    words.store(row);
    tile.team.sync();
    sorted = kAlwaysExact || prefix.exact() ||
             sort.template settle_ties<kMostTieRounds>(sort.nulls().keys().end, kBinOriginMask);
  }
  if (!sorted) sort_bins_by_whole_keys(trip, sort);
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
