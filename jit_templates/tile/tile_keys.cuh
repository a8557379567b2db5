// Where a piece's keys wait while they are spread, and how they become words. Each type gives, for this thread's
// stripe:
//   take(scalars)                          once they are loaded
//   key_in(slot), scalar_in(slot)          a slot's radix key and its scalar; any for a slot with no key
//   with_even_scale(scalars, bounds, use)  calls use(position_in, largest, exact) with a scale that is even between the
//                                          bounds, and returns whether there is one
//   take_again()                           after other steps, which need the registers
//   words(positions)                       where empty slots and nulls have the greatest
// It also has the encoding(), count() and occupancy() of the keys, and for a whole warp a sample(): a key for each
// lane, the same in all warps.
#pragma once

#include "block/histogram.cuh"
#include "tile/word_sort.cuh"

namespace segsort {

// Which of so many keys this lane takes as a sample. Golden steps spread them with no period.
SEGSORT_DEVICE u32 sample_of_lane(int keys) { return simt::multiply_high((lane_index() + 1) * 0x9e3779b1U, keys); }

// Keys that stay in the tile. A word has the prefix of a key's position above its origin.
template <class Order, class Io>
class PrefixedKeys {
 public:
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  static constexpr int kItems = Io::kItems;
  using Words = Row<u32, kItems>;

  SEGSORT_DEVICE PrefixedKeys(const WordSort<Order, Io>& steps, const Io& io) : steps_(steps), io_(io) {}

  SEGSORT_DEVICE void take(const auto& /*scalars*/) {}
  SEGSORT_DEVICE void take_again() {}

  SEGSORT_DEVICE Encoding encoding() const { return steps_.encoding(); }
  SEGSORT_DEVICE int count() const { return steps_.nulls().keys().end; }
  SEGSORT_DEVICE auto occupancy() const { return steps_.nulls().occupancy(); }
  SEGSORT_DEVICE RadixKey scalar_in(Slot slot) const { return steps_.scalar_in(slot); }
  SEGSORT_DEVICE RadixKey key_in(Slot slot) const { return steps_.encoding().encode(scalar_in(slot)); }

  // The tile's words must be zero and have passed a barrier, and are left so.
  SEGSORT_DEVICE RadixKey sample() const {
    const u32 number = sample_of_lane(count());
    if constexpr (!Order::Nulls::kExist) return steps_.radix_key_in(number);
    steps_.nulls().list_keys(io_.tile.words);
    const RadixKey key = steps_.radix_key_in(io_.tile.words[number]);
    Histogram<kItems>{io_.tile.team, io_.tile.words}.reset();
    return key;
  }

  // A position is a prefix, above the bits of an origin. If the prefix is exact, those have the slot, which spreads the
  // copies of a key.
  SEGSORT_DEVICE bool with_even_scale(const auto& scalars, Bounds<RadixKey> bounds, auto use) const {
    const auto loaded = [&](Slot slot) { return kScalarsFit ? scalars[slot.item] : scalar_in(slot); };
    const int shift = steps_.origin_bits();
    const int bits = prefix_bits<typename Order::Nulls>(shift);
    const auto largest = [&](const auto& prefix) { return prefix.largest() << shift | low_bits(shift); };
    if constexpr (Encoding::kIsFloat) {
      const ValuePrefix<Encoding> by_value(encoding(), bounds, bits);
      if (uniform_for<Order>(by_value.helps() ? 1 : 0) != 0) {
        use([&](Slot slot) { return by_value(loaded(slot)) << shift; }, largest(by_value), false);
        return true;
      }
    }
    const BitPrefix<Encoding> by_bits(encoding(), bounds, bits);
    if (uniform_for<Order>(by_bits.exact() ? 1 : 0) != 0) {
      use([&](Slot slot) { return (by_bits.whole(loaded(slot)) << shift) + slot; }, largest(by_bits), true);
    } else {
      use([&](Slot slot) { return by_bits(loaded(slot)) << shift; }, largest(by_bits), false);
    }
    return true;
  }

  SEGSORT_DEVICE const Words& words(Words& positions) const {
    const u32 prefix_mask = ~low_bits(steps_.origin_bits());
    for_each_slot<kItems>(io_.tile.team,
                          [&](Slot slot) { positions[slot.item] = (positions[slot.item] & prefix_mask) | slot; });
    pad(positions);
    return positions;
  }

 protected:
  // With the greatest word that has an origin in the tile.
  SEGSORT_DEVICE void pad(Words& words) const {
    const u32 last_slot = lesser(io_.tile.team.threads() * kItems, kLongestOnChip) - 1;
    set_empty(io_.tile.team, occupancy(), words, last_slot | ~low_bits(steps_.origin_bits()));
  }

  const WordSort<Order, Io>& steps_;
  const Io& io_;

 private:
  static constexpr bool kScalarsFit = sizeof(RadixKey) == 4 && !Order::Nulls::kExist;  // in registers, past a barrier
};

// Keys of up to 16 bits, of which a word has all above its origin.
template <class Order, class Io, class Base = PrefixedKeys<Order, Io>>
class NarrowKeys : public Base {
  using Base::io_, Base::steps_;

 public:
  using Base::Base, typename Base::Encoding, typename Base::Words;

  SEGSORT_DEVICE void take(const auto& scalars) {
    take_from([&](Slot slot) { return scalars[slot.item]; });
  }
  SEGSORT_DEVICE void take_again() {
    take_from([&](Slot slot) { return steps_.scalar_in(slot); });
  }

  SEGSORT_DEVICE bool with_even_scale(const auto& /*scalars*/, Bounds<u32> bounds, auto use) const {
    const int shift = steps_.origin_bits();
    const Bounds<u32> of_words{bounds.low << shift, bounds.high << shift | low_bits(shift)};
    if constexpr (Encoding::kIsFloat) {
      const HalfScale<Encoding> scale(of_words, shift);
      if (uniform_for<Order>(scale.is_finite() ? 1 : 0) == 0) return false;
      use([&](Slot slot) { return scale.position(words_[slot.item]); }, scale.kLargest, true);
    } else {
      use([&](Slot slot) { return words_[slot.item] - of_words.low; }, of_words.high - of_words.low, true);
    }
    return true;
  }

  SEGSORT_DEVICE const Words& words(Words& /*positions*/) const { return words_; }

 private:
  SEGSORT_DEVICE void take_from(auto scalar_of_slot) {
    for_each_slot<Base::kItems>(io_.tile.team, [&](Slot slot) {
      words_[slot.item] = (steps_.encoding().encode(scalar_of_slot(slot)) << steps_.origin_bits()) + slot;
    });
    this->pad(words_);
  }

  Words words_{};
};

// Bare keys of up to 32 bits, whose radix keys are the words. They stay in registers, and need no room in the tile.
template <class Order, class Io>
class BareKeys {
 public:
  using Encoding = typename Order::Encoding;
  static constexpr int kItems = Io::kItems;
  using Words = Row<u32, kItems>;

  SEGSORT_DEVICE BareKeys(const WordSort<Order, Io>& steps, const Io& io) : steps_(steps), io_(io) {}

  SEGSORT_DEVICE void take(const auto& scalars) {
#pragma unroll
    for (int i = 0; i < kItems; ++i) words_[i] = steps_.encoding().encode(scalars[i]);
    if constexpr (Order::Nulls::kExist) set_empty(io_.tile.team, occupancy(), words_, ~0U);
  }
  SEGSORT_DEVICE void take_again() {}

  SEGSORT_DEVICE Encoding encoding() const { return steps_.encoding(); }
  SEGSORT_DEVICE int count() const { return steps_.nulls().keys().end; }
  SEGSORT_DEVICE auto occupancy() const { return steps_.nulls().occupancy(); }
  SEGSORT_DEVICE u32 key_in(Slot slot) const { return simt::anew(words_[slot.item]); }
  SEGSORT_DEVICE u32 scalar_in(Slot slot) const { return encoding().decode(key_in(slot)); }

  // They are still in the cache. A null among them can only make the sort slower.
  SEGSORT_DEVICE u32 sample() const {
    return steps_.order().radix_key_at(io_.source.keys(), io_.layout.some_index(sample_of_lane(io_.layout.length), 0));
  }

  SEGSORT_DEVICE bool with_even_scale(const auto& /*scalars*/, Bounds<u32> bounds, auto use) const {
    if constexpr (Encoding::kIsFloat) {
      const ValuePrefix<Encoding> by_value(encoding(), bounds, kMostValuePrefixBits);
      if (uniform_for<Order>(by_value.helps() ? 1 : 0) != 0) {
        use([&](Slot slot) { return by_value(scalar_in(slot)); }, by_value.largest(), true);
        return true;
      }
    }
    use([&](Slot slot) { return words_[slot.item] - bounds.low; }, bounds.high - bounds.low, true);
    return true;
  }

  SEGSORT_DEVICE const Words& words(Words& /*positions*/) const { return words_; }

 private:
  const WordSort<Order, Io>& steps_;
  const Io& io_;
  Words words_{};
};

}  // namespace segsort
