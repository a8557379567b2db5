// Spreads a tile's keys evenly, whatever outliers, tails or frequent keys they have, by a histogram of their octaves.
#pragma once

#include "block/equalize.cuh"
#include "order/octaves.cuh"
#include "tile/word_sort.cuh"

namespace segsort {

// Which of so many keys this lane takes as a sample. Golden steps spread them with no period.
SEGSORT_DEVICE u32 sample_of_lane(int keys) { return simt::multiply_high((lane_index() + 1) * 0x9e3779b1U, keys); }

// For a tile that holds its keys. Its words must be zero and have passed a barrier, and are left so.
template <class Order, class Io, int kItems = Io::kItems>
SEGSORT_DEVICE GivenScale<kItems> octave_scale(const WordSort<Order, Io>& steps, const typename Io::Tile& tile,
                                               Bounds<typename Order::RadixKey> bounds) {
  using Code = Octaves<typename Order::Encoding>;
  constexpr bool kHasNulls = Order::Nulls::kExist;
  const auto& nulls = steps.nulls();
  const int keys = nulls.keys().end;
  nulls.list_keys(tile.words);
  const Code code_of(steps.listed_key(sample_of_lane(keys)), bounds, tile.team.threads() * kItems);
  if constexpr (kHasNulls) {
    tile.team.sync();
    clear_words<kItems>(tile.team, tile.words);
    tile.team.sync();
  }
  Row<u32, kItems> codes;
  for_each_slot<kItems>(tile.team, [&](Slot slot) {
    codes[slot.item] = !kHasNulls || nulls.has_key(slot) ? code_of(steps.scalar_in(slot), slot) : ~0U;
  });
  return equalize<Code::kOctaveBits>(tile.team, tile.words, keys, codes);
}

}  // namespace segsort
