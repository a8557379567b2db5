// The ways in which a team sorts one piece. With radix keys, that is by buckets if they are smooth, and else by
// merging. Each way has sort(record) and write(record), where record() gives the warp's BucketRecord.
#pragma once

#include "block/settle_ties.cuh"
#include "order/prefix.cuh"
#include "tile/comparison_sort.cuh"
#include "tile/word_sort.cuh"
#include "warp/bitonic.cuh"

namespace segsort::pieces {

// What a bucket sort must put in order, for a piece with so many nulls.
template <class Job, class Io>
SEGSORT_DEVICE auto wanted_words(const Io& io, int nulls) {
  if constexpr (Job::Window::kMayDrop) {
    const int keys = io.layout.to.kept - Job::Order::Nulls::keys_begin(nulls);
    return LeastWords{io.sparse ? greater(keys, 1) : Io::Tile::kShape.slots()};
  } else {
    return AllWords{};
  }
}

// For bare keys of up to 32 bits, whose radix keys are the words.
template <class Job, class Io>
class SortByKeyWords {
  using Order = typename Job::Order;
  using Buckets = BucketSort<Job::kPolicy.pieces.buckets>;
  using Words = typename Buckets::Words;
  static constexpr int kItems = Io::kItems;

 public:
  SEGSORT_DEVICE SortByKeyWords(const Job& job, const Io& io) : io_(io), tile_(io.tile), steps_(job.order(), io) {}

  template <class Record>
  SEGSORT_DEVICE void sort(Record record) {
    const auto scalars = steps_.load();
    const Buckets buckets(tile_.team, tile_.words);
    const Bounds<u32> bounds = steps_.bounds_of(scalars);
    bool done = true;
    if (bounds.low >= bounds.high) {
      for_each_slot<kItems>(tile_.team, [&](int slot) { tile_.words[slot] = bounds.low; });
      if constexpr (Order::Nulls::kExist) tile_.team.sync();
    } else {
      done = deal(scalars, buckets, bounds, record().worth_trying());
    }
    record().note(done);
    if (!done) merge_words();
  }

  template <class Record>
  SEGSORT_DEVICE void write(Record /*record*/) const {
    steps_.write_words_as_keys();
  }

 private:
  // Leaves the radix keys in the tile's words, with the greatest in place of nulls. Returns whether they are in order.
  template <class Scalars>
  SEGSORT_DEVICE bool deal(const Scalars& scalars, const Buckets& buckets, Bounds<u32> bounds, bool tries) const {
    const auto& nulls = steps_.nulls();
    Words words;
    for_each_slot<kItems>(tile_.team, [&](Slot slot) {
      words[slot.item] =
          !Order::Nulls::kExist || nulls.has_key(slot) ? Order::Encoding::encode(scalars[slot.item]) : ~0U;
    });
    const auto padded_already = [](u32 word) { return word; };
    if (tries)
      return buckets.sort(words, bounds, nulls.occupancy(), wanted_words<Job>(io_, nulls.count()), padded_already) > 0;
    for_each_slot<kItems>(tile_.team, [&](Slot slot) { tile_.words[slot] = words[slot.item]; });
    tile_.team.sync();
    return false;
  }

  // Within a warp, shuffles are cheaper than merges.
  SEGSORT_DEVICE void merge_words() const {
    simt::trace("pieces: merge sort");
    u32* row = tile_.words + tile_.team.thread() * kItems;
    Words words = Words::load(row);
    bitonic_sort<Unrolled::kNo>(words, tile_.team.lane, kWarpSize, kWarpSize);
    words.store(row);
    tile_.team.sync();
    const Sequence all = io_.layout.sequence(tile_.team);
    MergeSort<Job::kPolicy.merge_sort, kItems, Ties::kFree, u32>(tile_.team, tile_.words, nullptr, all)
        .merge_rows(2 * kWarpSize);
  }

  const Io& io_;
  const typename Io::Tile& tile_;
  WordSort<Order, Io> steps_;
};

// For all other items with radix keys.
template <class Job, class Io>
class SortByPrefixes {
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  using Buckets = BucketSort<Job::kPolicy.pieces.buckets>;
  static constexpr int kItems = Io::kItems;

 public:
  SEGSORT_DEVICE SortByPrefixes(const Job& job, const Io& io) : io_(io), tile_(io.tile), steps_(job.order(), io) {}

  template <class Record>
  SEGSORT_DEVICE void sort(Record record) {
    const auto scalars = steps_.load();
    const Buckets buckets(tile_.team, tile_.words);
    const Bounds<RadixKey> bounds = steps_.bounds_of(scalars);
    bool done = true;
    if (bounds.low >= bounds.high) {
      keep_order();
    } else {
      done = record().worth_trying() && sort_prefixes(buckets, bounds);
    }
    record().note(done);
    if (!done) merge_radix_keys();
  }

  template <class Record>
  SEGSORT_DEVICE void write(Record record) const {
    // A merge sort has overwritten the keys.
    if (!kItemsAreRadixKeys<Job> && record().just_failed() && io_.sink.takes_keys() && !io_.sparse) io_.fetch_keys();
    const u32 origin_mask = low_bits(origin_bits());
    steps_.complete_origins();
    if (io_.sparse) return io_.gather([&](int slot) { return io_.origin(slot, origin_mask); });
    steps_.write_by_origins(origin_mask);
  }

 private:
  SEGSORT_DEVICE int origin_bits() const {
    return greater(bit_width(tile_.team.warps * kWarpSize * kItems - 1), 32 - kMostValuePrefixBits);
  }

  // For keys that are all equal.
  SEGSORT_DEVICE void keep_order() const {
    for_each_slot<kItems>(tile_.team, [&](int slot) { tile_.words[slot] = slot; });
    if constexpr (Order::Nulls::kExist) tile_.team.sync();
    steps_.nulls().remove_from(tile_.words);
  }

  SEGSORT_DEVICE bool sort_prefixes(const Buckets& buckets, Bounds<RadixKey> bounds) const {
    const int shift = origin_bits();
    const int bits = prefix_bits<typename Order::Nulls>(shift);
    const u32 origin_mask = (1U << shift) - 1;
    const auto& nulls = steps_.nulls();
    typename Buckets::Words words;
    const auto make_words = [&](const auto& prefix) {
      for_each_slot<kItems>(tile_.team,
                            [&](Slot slot) { words[slot.item] = (prefix(steps_.scalar_in(slot)) << shift) + slot; });
      return prefix.largest() << shift | origin_mask;
    };

    const BitPrefix<Encoding> by_bits(bounds, bits);
    u32 largest = 0;
    bool exact = false;
    if constexpr (Encoding::kIsFloat) {
      const ValuePrefix<Encoding> by_value(bounds, bits);
      largest = by_value.helps() ? make_words(by_value) : make_words(by_bits);
      exact = !by_value.helps() && by_bits.exact();
    } else {
      largest = make_words(by_bits);
      exact = by_bits.exact();
    }
    // Empty slots and nulls take the greatest prefix. An empty slot may then tie with a key, and its origin decides.
    const auto pad = [&](u32 word) { return (Order::Nulls::kExist ? 0 : word) | ~origin_mask; };
    const int sorted = buckets.sort(words, {0, largest}, nulls.occupancy(), wanted_words<Job>(io_, nulls.count()), pad);
    return sorted > 0 && (exact || settle_ties<Job::kPolicy.pieces.ties, kItems>(
                                       tile_.team, tile_.words, sorted, origin_mask,
                                       [&](u32 slot) { return steps_.radix_key_in(slot); }));
  }

  // The radix keys take the keys' place in the tile. It leaves the words that a sort of prefixes would.
  SEGSORT_DEVICE void merge_radix_keys() const {
    simt::trace("pieces: merge sort");
    constexpr bool kFitsCell = sizeof(typename Order::KeyCell) == sizeof(RadixKey);
    const auto& nulls = steps_.nulls();
    auto* radix_keys = reinterpret_cast<RadixKey*>(tile_.keys);
    Stripe<RadixKey, kItems> mine;
    for_each_slot<kItems>(tile_.team, [&](Slot slot) {
      (kFitsCell ? radix_keys[slot] : mine[slot.item]) = Encoding::encode(steps_.scalar_in(slot));
    });
    if constexpr (!kFitsCell) {
      tile_.team.sync();
      for_each_slot<kItems>(tile_.team, [&](Slot slot) { radix_keys[slot] = mine[slot.item]; });
    }
    tile_.team.sync();
    nulls.remove_from(radix_keys);
    nulls.list_keys(tile_.words);
    constexpr Ties kTies = kItemsAreRadixKeys<Job> ? Ties::kFree : TileNullsFor<typename Order::Nulls, Io>::kOrigins;
    MergeSort<Job::kPolicy.merge_sort, kItems, kTies, RadixKey>(tile_.team, radix_keys, tile_.words, nulls.keys())
        .sort();

    if constexpr (kItemsAreRadixKeys<Job>) {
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

template <class Job, class Io>
class SortByComparator {
 public:
  SEGSORT_DEVICE SortByComparator(const Job& job, const Io& io) : sort_(job, io) {}

  SEGSORT_DEVICE void sort(auto /*record*/) const { sort_.sort(); }
  SEGSORT_DEVICE void write(auto /*record*/) const { sort_.write(); }

 private:
  ComparisonSort<Job, Io> sort_;
};

template <class Job, class Io>
using PieceSort = Choose<!Job::Order::kHasRadixKeys, SortByComparator<Job, Io>,
                         Choose<Job::kTraits.keys_are_words(), SortByKeyWords<Job, Io>, SortByPrefixes<Job, Io>>>;

}  // namespace segsort::pieces
