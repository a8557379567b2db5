// The first and last steps of every sort of a tile by 32-bit words. A word is either a prefix of a key above its origin
// (order/prefix.cuh) or, for bare keys, the whole radix key. Callers sort the words in between.
#pragma once

#include "order/prefix.cuh"
#include "tile/tile_nulls.cuh"
#include "tile/tile_ranks.cuh"

namespace segsort {

// Shuffles take turns with shared memory, which bounds a sort. Only with nulls does a kernel need them all, to keep its
// uniform registers.
template <class Order>
SEGSORT_DEVICE int uniform_for(int value) {
  return Order::Nulls::kExist ? simt::surely_uniform(value) : simt::uniform(value);
}

template <class Order, class Io>
class WordSort {
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  using Nulls = TileNullsFor<typename Order::Nulls, Io>;
  static constexpr int kItems = Io::kItems;

 public:
  using Scalars = Stripe<typename Order::Scalar, kItems>;

  SEGSORT_DEVICE WordSort(const Order& order, const Io& io) : order_(order), io_(io), nulls_(io) {}

  // Returns the scalars of this thread's stripe, and may keep its keys in the tile.
  template <bool kKeepsKeys = true>
  SEGSORT_DEVICE Scalars load() {
    constexpr bool kProjectsAsItLoads = !Io::Source::Keys::Item::kIsNarrow;
    if constexpr (kProjectsAsItLoads) find_nulls();
    const auto cells = order_.load(io_.tile.team, io_.layout, io_.source.keys(), nulls_.keys_in_stripe());
    io_.fetch_values_early();
    if constexpr (!kProjectsAsItLoads) find_nulls();  // while the keys are on their way
    Scalars scalars;
    for_each_slot<kItems>(io_.tile.team, [&](Slot slot) {
      if constexpr (kKeepsKeys) io_.tile.keys[slot] = cells[slot.item];
      scalars[slot.item] = order_.scalar_of(cells[slot.item], nulls_.has_key(slot));
    });
    return scalars;
  }

  SEGSORT_DEVICE const Order& order() const { return order_; }
  SEGSORT_DEVICE Encoding encoding() const { return order_.encoding(); }
  SEGSORT_DEVICE const Nulls& nulls() const { return nulls_; }

  // For any slot of this thread's stripe. Reading the tile again is cheaper than keeping the scalar in a register.
  SEGSORT_DEVICE typename Order::Scalar scalar_in(Slot slot) const {
    return order_.scalar_of(io_.tile.keys[slot], nulls_.has_key(slot));
  }

  // For a slot that holds a key.
  SEGSORT_DEVICE RadixKey radix_key_in(u32 slot) const {
    return encoding().encode(order_.scalar_of(io_.tile.keys[slot]));
  }

  // For a piece. The last slots of a long tile are past what an origin can name, and always empty.
  SEGSORT_DEVICE int origin_bits() const {
    if constexpr (Io::Tile::kShape.slots() > kLongestOnChip) return kMostOriginBits;
    return greater(bit_width(io_.tile.team.threads() * kItems - 1), 32 - kMostValuePrefixBits);
  }

  // The bounds of all the tile's radix keys. Also a barrier.
  SEGSORT_DEVICE Bounds<RadixKey> bounds_of(const Scalars& scalars) const {
    if constexpr (Encoding::kComparesFloats && !Order::Nulls::kExist) {
      u32 least = Encoding::template extreme<true>();
      u32 greatest = Encoding::template extreme<false>();
      for_each_slot<kItems>(io_.tile.team, [&](Slot slot) {
        if (!nulls_.has_key(slot)) return;
        least = Encoding::template extreme<false>(least, scalars[slot.item]);
        greatest = Encoding::template extreme<true>(greatest, scalars[slot.item]);
      });
      swap_if(encoding().is_descending(), least, greatest);
      return io_.tile.team.combine(Bounds<RadixKey>{encoding().encode(least), encoding().encode(greatest)});
    }
    return bounds_by_encoding(scalars);
  }

  // The same, for a caller that encodes all keys anyway.
  SEGSORT_DEVICE Bounds<RadixKey> bounds_by_encoding(const Scalars& scalars) const {
    Bounds<RadixKey> bounds{Encoding::kGreatest, 0};
    for_each_slot<kItems>(io_.tile.team, [&](Slot slot) {
      const RadixKey key = encoding().encode(scalars[slot.item]);
      // An empty slot's key is the last, and so cannot lower the bound. A null's could.
      bounds.low = lesser(bounds.low, !Order::Nulls::kExist || nulls_.has_key(slot) ? key : Encoding::kGreatest);
      bounds.high = greater<RadixKey>(bounds.high, nulls_.has_key(slot) ? key : 0);
    });
    return io_.tile.team.combine(bounds);
  }

  // The rest end a sort. The words must have passed a barrier.

  // For words that are whole radix keys.
  SEGSORT_DEVICE void write_words_as_keys() const {
    const auto key_for = [&](int slot) { return encoding().decode(io_.tile.words[slot]); };
    if (io_.writes_only_wanted()) return io_.write_wanted(nulls_.count(), 0, key_for);
    nulls_.insert_keys(io_.tile.words, [&](u32 key) { return encoding().encode(key); });
    io_.write_keys_as(key_for);
  }

  // For words with origins: leaves the tile ready for TileIo to write.
  SEGSORT_DEVICE void complete_origins() const {
    nulls_.insert_origins();
    simt::wait_for_copies();
    io_.tile.team.sync();
  }

  SEGSORT_DEVICE void write_by_origins(u32 origin_mask) const {
    if constexpr (Io::Sink::Ranks::kExist) {
      if (io_.has_whole_segments()) return TileRanks(order_, io_, nulls_.count(), origin_mask).write();
    }
    if (io_.writes_only_wanted()) {
      return io_.write_wanted(
          nulls_.count(), origin_mask, [&](int slot) { return io_.tile.keys[io_.origin(slot, origin_mask)]; },
          [&](int slot) { return radix_key_in(io_.origin(slot, origin_mask)) == Encoding::kGreatest; });
    }
    io_.write_keys(origin_mask);
    io_.write_values(origin_mask);
  }

 private:
  SEGSORT_DEVICE void find_nulls() {
    nulls_.find();
    nulls_.find_in_stripes();
  }

  Order order_;
  const Io& io_;
  Nulls nulls_;
};

}  // namespace segsort
