// Ends the sort of whole segments in a tile by writing each item's rank at its place in the input.
#pragma once

#include "io/ranks.cuh"
#include "order/full_key.cuh"
#include "order/nulls.cuh"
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
    simt::trace(Path::kRanksOnChip);
    u32* words = io_.tile.words;
    const auto row = Row<u32, kItems>::load(words + first_);
    const u32 starts = Ranks::kNeedsGroups ? find_group_starts(row) : 0;
    Standing<int> standing = around_row(starts);
    const int first = first_ - all_.begin;
    Standing<int> standings[kItems];
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const bool starts_one = simt::has_bit(starts, i);
      standing.place = first + i;
      standing.is_null = first + i >= length() - nulls_;  // if nulls are last
      standing.group += starts_one ? 1 : 0;
      standing.group_begin = starts_one ? first + i : standing.group_begin;
      standings[i] = standing;
    }
#pragma unroll
    for (int i = kItems - 2; i >= 0; --i)
      standings[i].group_end = simt::has_bit(starts, i + 1) ? first + i + 1 : standings[i + 1].group_end;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (i < held()) words[row[i] & origin_mask_] = Ranks::doubled(standings[i]);
    }
    team_.sync();
    for_each_slot<kItems>(team_, [&](Slot slot) {
      simt::store_if(holds(io_.layout, slot), io_.layout.target(Ranks::array(order_.args), slot.first, slot.step()),
                     Ranks::stored(words[slot]));
    });
  }

 private:
  SEGSORT_DEVICE int length() const { return all_.end - all_.begin; }
  SEGSORT_DEVICE int held() const { return all_.end - first_; }

  // The group that this thread's row follows, with its beginning, and the end of the one that the row ends in. Also a
  // barrier, after which the words are free.
  SEGSORT_DEVICE Standing<int> around_row(u32 starts) const {
    constexpr bool kNeedsEnds = Ranks::kNeedsGroupBegin || Ranks::kNeedsGroupEnd;
    const int own = kNeedsEnds ? (starts != 0 ? 1 : 0) : simt::popcount(starts);
    const Sums<int> sums = Ranks::kNeedsGroups ? io_.layout.sums(team_, own) : Sums<int>{};
    team_.sync();
    Standing<int> around{.group = sums.before - 1};
    if constexpr (kNeedsEnds) {
      // The rows in which groups start list the first and the last of them.
      auto* list = reinterpret_cast<Bounds<u16>*>(io_.tile.words + all_.begin);
      const int first = first_ - all_.begin;
      if (own > 0) list[sums.before] = {u16(first + lowest_bit(starts)), u16(first + bit_width(starts) - 1)};
      team_.sync();
      around.group_begin = sums.before > 0 ? list[sums.before - 1].high : 0;
      around.group_end = sums.before + own < sums.total ? list[sums.before + own].low : length();
      team_.sync();
    }
    return around;
  }

  // Of the item that is sorted to this slot.
  SEGSORT_DEVICE auto key_in(int slot, u32 word) const {
    const int nulls_begin = all_.begin + first_null<typename Order::Nulls>(order_.args.sense, length() - nulls_);
    if (Order::Nulls::kExist && u32(slot - nulls_begin) < u32(nulls_)) return FullKeys<Order>::of_null();
    return FullKeys<Order>::of(order_.encoding().encode(order_.scalar_of(io_.tile.keys[word & origin_mask_])));
  }

  // A bit for each item of the row whose key differs from the one before.
  SEGSORT_DEVICE u32 find_group_starts(const Row<u32, kItems>& row) const {
    const bool continues = all_.begin < first_ && first_ < all_.end;
    auto before = continues ? key_in(first_ - 1, io_.tile.words[first_ - 1]) : typename FullKeys<Order>::Key{};
    u32 starts = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (Order::kCallsOperator && i >= held()) break;
      const auto key = key_in(first_ + i, i < held() ? row[i] : 0);
      simt::add_if(!(key == before), starts, 1U << i);
      before = key;
    }
    return (starts | (first_ == all_.begin ? 1 : 0)) & low_bits(clamp(held(), 0, kItems));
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
