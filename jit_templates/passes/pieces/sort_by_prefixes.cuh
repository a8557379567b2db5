// Sorts a piece by words that have a prefix of each key above its origin. It serves all items with radix keys.
#pragma once

#include "block/mend.cuh"
#include "block/settle_ties.cuh"
#include "order/prefix.cuh"
#include "passes/pieces/buckets.cuh"
#include "passes/pieces/piece.cuh"
#include "tile/word_sort.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class SortByPrefixes {
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  using Words = typename Buckets<Job>::Words;
  static constexpr int kItems = Io::kItems;

 public:
  SEGSORT_DEVICE SortByPrefixes(const Job& job, const Io& io) : io_(io), tile_(io.tile), steps_(job.order(), io) {}

  SEGSORT_DEVICE void sort(auto record, auto after_failure) {
    const auto scalars = steps_.load();
    buckets().clear();
    const Bounds<RadixKey> bounds = steps_.bounds_of(scalars);
    record().keep(bounds);
    if (bounds.low >= bounds.high) {
      keep_order();
      return record().sorts.note(kEven);
    }
    const int served = first_that_serves(record().sorts.worth_trying(), [&](int scale) {
      if (sort_on(scale, record().bounds)) return true;
      after_failure();
      clear_buckets<Job>(tile_);
      return false;
    });
    record().sorts.note(served);
    if (served != kNoScale) return;
    after_failure();
    merge_radix_keys();
  }

  SEGSORT_DEVICE void write(auto record) const {
    // A merge sort has overwritten the keys.
    if (!Job::kItemsAreRadixKeys && record().sorts.all_just_failed() && io_.sink.takes_keys() && !io_.sparse)
      io_.fetch_keys();
    const u32 origin_mask = low_bits(origin_bits());
    steps_.complete_origins();
    if (io_.sparse) return io_.gather([&](int slot) { return io_.origin(slot, origin_mask); });
    steps_.write_by_origins(origin_mask);
  }

 private:
  // The last slots of a long tile are past what an origin can name, and always empty.
  static constexpr bool kHasUnnamedSlots = Io::Tile::kShape.slots() > kLongestOnChip;

  SEGSORT_DEVICE int origin_bits() const {
    if constexpr (kHasUnnamedSlots) return kMostOriginBits;
    return greater(bit_width(tile_.team.warps * kWarpSize * kItems - 1), 32 - kMostValuePrefixBits);
  }

  // For keys that are all equal.
  SEGSORT_DEVICE void keep_order() const {
    for_each_slot<kItems>(tile_.team, [&](int slot) { tile_.words[slot] = slot; });
    if constexpr (Order::Nulls::kExist) tile_.team.sync();
    steps_.nulls().remove_from(tile_.words);
  }

  SEGSORT_DEVICE int bits_of_prefix() const { return prefix_bits<typename Order::Nulls>(origin_bits()); }

  // The word of the last slot with this prefix.
  SEGSORT_DEVICE u32 last_word_of(u32 prefix) const { return prefix << origin_bits() | ((1U << origin_bits()) - 1); }

  template <class PrefixIn>
  SEGSORT_DEVICE Words words_of(PrefixIn prefix_in) const {
    const int shift = origin_bits();
    Words words;
    for_each_slot<kItems>(tile_.team, [&](Slot slot) { words[slot.item] = (prefix_in(slot) << shift) + slot; });
    return words;
  }

  // Words that their scale spreads evenly, up to the largest.
  struct Spread {
    Words words;
    u32 largest;
    bool exact;  // keys differ only if their prefixes do
  };

  SEGSORT_DEVICE Buckets<Job> buckets() const { return {tile_.team, tile_.words}; }

  SEGSORT_DEVICE bool sort_on(int scale, Bounds<RadixKey> bounds) const {
    constexpr bool kAreHalves = Encoding::kIsFloat && Encoding::kBits == 16;
    if constexpr (kAreHalves) {
      if (scale == kEven) return sort_halves(bounds);
    }
    Spread spread = !kAreHalves && scale == kEven ? evenly(bounds)
                    : scale == kOctaves           ? by_octaves(bounds)
                                                  : by_pivots(bounds);
    const int rounds_if_crowded = scale == kPivots ? Job::kPolicy.pieces.rounds_if_crowded : 0;
    const int sorted = sort_words(spread.words, EvenScale{{0, spread.largest}}, rounds_if_crowded);
    if (sorted == 0) return false;
    return spread.exact || settle(sorted) || (scale != kEven && mend(sorted));
  }

  SEGSORT_DEVICE Spread evenly(Bounds<RadixKey> bounds) const {
    const auto by = [&](const auto& prefix, bool exact) {
      return Spread{words_of([&](Slot slot) { return prefix(steps_.scalar_in(slot)); }), last_word_of(prefix.largest()),
                    exact};
    };
    if constexpr (Encoding::kIsFloat) {
      const ValuePrefix<Encoding> by_value(bounds, bits_of_prefix());
      if (uniform_in<Job>(by_value.helps() ? 1 : 0) != 0) return by(by_value, false);
    }
    const BitPrefix<Encoding> by_bits(bounds, bits_of_prefix());
    return by(by_bits, uniform_in<Job>(by_bits.exact() ? 1 : 0) != 0);
  }

  // The words of 16-bit floats have whole radix keys, so no ties are left to settle.
  SEGSORT_DEVICE bool sort_halves(Bounds<RadixKey> bounds) const {
    const HalfScale<Encoding> scale({bounds.low << origin_bits(), last_word_of(bounds.high)}, origin_bits());
    if (uniform_in<Job>(scale.is_finite() ? 1 : 0) == 0) return false;
    simt::trace(Path::kPiecesWholeHalves);
    Words words = words_of([&](Slot slot) { return key_in(slot); });
    return sort_words(words, scale, 0) > 0;
  }

  SEGSORT_DEVICE Spread by_octaves(Bounds<RadixKey> bounds) const {
    GivenScale<kItems> scale = octave_scale(steps_, tile_, bounds);
    Words& words = scale.positions;
    const auto prefix_of = [&](u32 position) { return position >> (Order::Nulls::kExist ? 1 : 0) & ~last_word_of(0); };
    for_each_slot<kItems>(tile_.team, [&](Slot slot) { words[slot.item] = prefix_of(words[slot.item]) + slot; });
    return {words, prefix_of(scale.largest) + last_word_of(0), false};
  }

  SEGSORT_DEVICE Spread by_pivots(Bounds<RadixKey> bounds) const {
    const PieceScale<Job> scale = sampled_scale(bounds);
    const int shift = origin_bits();
    const int dropped = PieceScale<Job>::kBits - bits_of_prefix();
    loop_over_slots<kItems>(tile_.team, [&](Slot slot) {
      tile_.words[slot] = (scale.position(key_in(slot), slot) >> dropped << shift) + slot;
    });
    const auto words = take_words<Words>(tile_);
    clear_buckets<Job>(tile_);
    return {words, last_word_of(low_bits(bits_of_prefix())), false};
  }

  // It leaves the tile's words free.
  SEGSORT_DEVICE PieceScale<Job> sampled_scale(Bounds<RadixKey> bounds) const {
    constexpr bool kHasNulls = Order::Nulls::kExist;
    const auto& nulls = steps_.nulls();
    nulls.list_keys(tile_.words);
    const auto scale = PieceScale<Job>::of(
        tile_.team, bounds, io_.layout.length,
        [&](u32 fraction) { return steps_.listed_key(simt::multiply_high(fraction, nulls.keys().end)); },
        [&](Slot slot) { return nulls.has_key(slot) ? key_in(slot) : bounds.low; });
    if constexpr (kHasNulls) tile_.team.sync();
    return scale;
  }

  SEGSORT_DEVICE RadixKey key_in(Slot slot) const { return Encoding::encode(steps_.scalar_in(slot)); }

  SEGSORT_DEVICE bool precedes(u32 word, u32 other) const {
    const u32 origin = word & last_word_of(0);
    const u32 other_origin = other & last_word_of(0);
    const RadixKey key = steps_.radix_key_in(origin);
    const RadixKey other_key = steps_.radix_key_in(other_origin);
    return key < other_key || (key == other_key && origin < other_origin);
  }

  // Empty slots and nulls take the greatest word that has an origin in the tile.
  SEGSORT_DEVICE int sort_words(Words& words, const auto& scale, int rounds_if_crowded) const {
    const auto& nulls = steps_.nulls();
    const u32 last_slot = lesser(tile_.team.threads() * kItems, kLongestOnChip) - 1;
    const auto pad = [&](bool has_no_key, u32& word) { simt::set_if(has_no_key, word, last_slot | ~last_word_of(0)); };
    return buckets().sort(words, scale, nulls.occupancy(), wanted_words<Job>(io_, nulls.count()), pad,
                          rounds_if_crowded);
  }

  SEGSORT_DEVICE bool settle(int end) const {
    return settle_ties<Job::kPolicy.pieces.ties, kItems>(tile_.team, tile_.words, end, last_word_of(0),
                                                         [&](u32 slot) { return steps_.radix_key_in(slot); });
  }

  // For the ties of small, tight clusters.
  SEGSORT_DEVICE bool mend(int end) const {
    return mend_groups<Job::kPolicy.pieces.mend, kItems>(
        tile_.team, tile_.words, end, [&](u32 word) { return word >> origin_bits(); },
        [&](u32 a, u32 b) { return precedes(a, b); });
  }

  // The radix keys take the keys' place in the tile. It leaves the words that a sort of prefixes would.
  SEGSORT_DEVICE void merge_radix_keys() const {
    simt::trace(Path::kPiecesMergeSort);
    constexpr bool kFitsCell = sizeof(typename Order::KeyCell) == sizeof(RadixKey);
    const auto& nulls = steps_.nulls();
    auto* radix_keys = reinterpret_cast<RadixKey*>(tile_.keys);
    Stripe<RadixKey, kItems> mine;
    for_each_slot<kItems>(tile_.team,
                          [&](Slot slot) { (kFitsCell ? radix_keys[slot] : mine[slot.item]) = key_in(slot); });
    if constexpr (!kFitsCell) {
      tile_.team.sync();
      for_each_slot<kItems>(tile_.team, [&](Slot slot) { radix_keys[slot] = mine[slot.item]; });
    }
    tile_.team.sync();
    nulls.remove_from(radix_keys);
    nulls.list_keys(tile_.words);
    constexpr Ties kTies = Job::kItemsAreRadixKeys ? Ties::kFree : TileNullsFor<typename Order::Nulls, Io>::kOrigins;
    MergeSort<Job::kPolicy.merge_sort, kItems, kTies, RadixKey>(tile_.team, radix_keys, tile_.words, nulls.keys())
        .sort();

    if constexpr (Job::kItemsAreRadixKeys) {
      for_each_slot<kItems>(tile_.team, [&](int slot) {
        radix_keys[slot] = Encoding::decode(radix_keys[slot]);
        tile_.words[slot] = slot;
      });
    }
  }

  const Io& io_;
  const typename Io::Tile& tile_;
  WordSort<Order, Io> steps_;
};

}  // namespace segsort::pieces
