// Ends the sort of whole segments in a tile by writing each item's rank at its place in the input.
#pragma once

#include "io/ranks.cuh"
#include "order/full_key.cuh"
#include "tile/tile_io.cuh"

namespace segsort {

template <class Order, class Io>
class TileRanks {
  using Ranks = typename Io::Sink::Ranks;
  static constexpr int kItems = Io::kItems;

 public:
  // The tile has the keys, and its words their sorted origins. `nulls` are those of this thread's sequence.
  SEGSORT_DEVICE TileRanks(const Order& order, const Io& io, int nulls, u32 origin_mask)
      : order_(order), io_(io), team_(io.tile.team), nulls_(nulls), origin_mask_(origin_mask) {}

  // The ranks pass through the words, so that neighbouring threads write to neighbouring places.
  SEGSORT_DEVICE void write() const {
    simt::trace("ranks: on chip");
    u32* words = io_.tile.words;
    auto row = Row<u32, kItems>::load(words + first_);
    const u32 starts = Ranks::kNeedsGroups ? find_group_starts(row) : 0;
    const Sums<int> groups = Ranks::kNeedsGroups ? io_.layout.sums(team_, simt::popcount(starts)) : Sums<int>{};
    team_.sync();

    // The words become a list of where each group begins.
    constexpr bool kListsGroups = Ranks::kNeedsGroupBegin || Ranks::kNeedsGroupEnd;
    u32* list = words + all_.begin;
    if constexpr (kListsGroups) {
      int group = groups.before;
      for (u32 rest = starts; rest != 0; rest &= rest - 1) list[group++] = first_ - all_.begin + lowest_bit(rest);
      team_.sync();
    }
    for_each_held([&](int i) {
      const int group = groups.before + simt::popcount(starts & low_bits(i + 1)) - 1;
      const int begin = Ranks::kNeedsGroupBegin ? int(list[group]) : 0;
      const int end = Ranks::kNeedsGroupEnd && group + 1 < groups.total ? int(list[group + 1]) : length();
      const int doubled = Ranks::doubled(Standing<int>{first_ - all_.begin + i, group, begin, end});
      row[i] = (row[i] & origin_mask_) | u32(doubled) << kRankShift;
    });
    if constexpr (kListsGroups) team_.sync();

    for_each_held([&](int i) { words[row[i] & origin_mask_] = row[i] >> kRankShift; });
    team_.sync();
    for_each_slot<kItems>(team_, [&](Slot slot) {
      simt::store_if(holds(io_.layout, slot), io_.layout.target(Ranks::array(order_.args), slot.first, slot.step()),
                     Ranks::stored(words[slot]));
    });
  }

 private:
  static constexpr int kRankShift = 16;
  static_assert(2 * Io::Tile::kShape.slots() < 1 << kRankShift);

  SEGSORT_DEVICE int length() const { return all_.end - all_.begin; }

  template <class Visit>
  SEGSORT_DEVICE void for_each_held(Visit visit) const {
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (i < all_.end - first_) visit(i);
    }
  }

  // Of the item that is sorted to this slot.
  SEGSORT_DEVICE auto key_in(int slot, u32 word) const {
    const int nulls_begin = all_.begin + Order::Nulls::nulls_begin(length() - nulls_);
    if (Order::Nulls::kExist && u32(slot - nulls_begin) < u32(nulls_)) return FullKeys<Order>::of_null();
    return FullKeys<Order>::of(Order::Encoding::encode(order_.scalar_of(io_.tile.keys[word & origin_mask_])));
  }

  // A bit for each item of the row whose key differs from the one before.
  SEGSORT_DEVICE u32 find_group_starts(const Row<u32, kItems>& row) const {
    const bool continues = all_.begin < first_ && first_ < all_.end;
    auto before = continues ? key_in(first_ - 1, io_.tile.words[first_ - 1]) : typename FullKeys<Order>::Key{};
    u32 starts = first_ == all_.begin ? 1 : 0;
    for_each_held([&](int i) {
      const auto key = key_in(first_ + i, row[i]);
      starts |= key == before ? 0 : 1U << i;
      before = key;
    });
    return starts;
  }

  Order order_;
  const Io& io_;
  const Team& team_;
  int nulls_;
  u32 origin_mask_;
  int first_ = team_.thread() * kItems;
  Sequence all_ = io_.layout.sequence(team_);
};

}  // namespace segsort
