// A team sorts one piece: by buckets if its keys are smooth, else by merging.
#pragma once

#include "block/bucket_record.cuh"
#include "block/bucket_sort.cuh"
#include "block/merge_sort.cuh"
#include "block/word_sort.cuh"
#include "warp/bitonic.cuh"

namespace segsort {

class PieceSort {
 public:
  SEGSORT_DEVICE explicit PieceSort(const Trip<Span>& trip) : trip_(trip), tile_(trip.tile), sort_(trip) {}

  // Calls record() for the warp's BucketRecord, and sorted() just before the writing.
  template <class Record, class Callback>
  SEGSORT_DEVICE void run(Record record, Callback sorted) {
    const auto ordinals = sort_.load();
    const Buckets buckets(tile_.team, tile_.words);
    const Bounds bounds = sort_.bounds_of(ordinals);

    bool done = true;
    if (bounds.low >= bounds.high) {
      keep_order(bounds.low);
    } else if constexpr (kImageIsWord) {
      done = deal_images(ordinals, buckets, bounds, record().worth_trying());
    } else {
      done = record().worth_trying() && sort_prefixes(buckets, bounds, origin_bits());
    }
    record().note(done);
    if (!done) kImageIsWord ? merge_words() : merge_images();
    sorted();
    if (!kImageIsItem && record().just_failed() && trip_.route.writes_keys() && !trip_.sparse) trip_.fetch_keys();
    sort_.finish(low_bits(origin_bits()));
  }

 private:
  using Buckets = BucketSort<kItemsPerThread>;

  SEGSORT_DEVICE int origin_bits() const {
    return greater(bit_width(tile_.team.warps * kSlotsPerWarp - 1), 32 - ValuePrefix::kMostBits);
  }

  SEGSORT_DEVICE BucketWork work() const {
    const TileNulls<Span>& nulls = sort_.nulls();
    const int needed = trip_.layout.to.kept - (kNullsFirst ? nulls.count() : 0);
    return {.first_slot = first_slot(tile_.team),
            .keys = nulls.keys().end,
            .key_items = sort_.key_items(),
            .needed = trip_.sparse ? greater(needed, 1) : kBlock.threads * kItemsPerThread};
  }

  // For keys that all have this image.
  SEGSORT_DEVICE void keep_order(Image image) const {
    for_each_slot(tile_.team, [&](int slot) { tile_.words[slot] = kImageIsWord ? u32(image) : slot; });
    if constexpr (kNullable) tile_.team.sync();
    if constexpr (!kImageIsWord) sort_.nulls().remove_from(tile_.words);
  }

  // Leaves the images in the tile's words, with the greatest in place of nulls. Returns whether they are in order.
  SEGSORT_DEVICE bool deal_images(const Items<Image>& ordinals, const Buckets& buckets, Bounds bounds,
                                  bool tries) const {
    Buckets::Words words;
    for_each_slot(tile_.team, [&](Slot slot) {
      words[slot.item] = !kNullable || sort_.has_key(slot) ? u32(image_of(ordinals[slot.item])) : ~0U;
    });
    if (tries) return buckets.sort(words, work(), u32(bounds.low), u32(bounds.high), 0) > 0;
    for_each_slot(tile_.team, [&](Slot slot) { tile_.words[slot] = words[slot.item]; });
    tile_.team.sync();
    return false;
  }

  SEGSORT_DEVICE bool sort_prefixes(const Buckets& buckets, Bounds bounds, int origin_bits) const {
    constexpr int kMostTieRounds = 12;
    const u32 origin_mask = (1U << origin_bits) - 1;
    Buckets::Words words;
    const auto make_words = [&](const auto& prefix) {
      for_each_slot(tile_.team,
                    [&](Slot slot) { words[slot.item] = (prefix(sort_.ordinal_in(slot)) << origin_bits) + slot; });
      return prefix.largest() << origin_bits | origin_mask;
    };
    const BitPrefix by_bits(bounds, prefix_bits(origin_bits));
    const ValuePrefix by_value(bounds, prefix_bits(origin_bits));
    // Within a factor of two, the images of floats are as even as their values.
    const bool narrow = bounds.high - bounds.low < Image{1} << kMantissaBits;
    const bool use_value = kOrdinalIsFloat && !narrow && by_value.usable();
    const u32 largest = use_value ? make_words(by_value) : make_words(by_bits);
    const int sorted = buckets.sort(words, work(), 0, largest, ~origin_mask);
    return sorted > 0 && ((!use_value && by_bits.exact()) || sort_.settle_ties<kMostTieRounds>(sorted, origin_mask));
  }

  // Within a warp, shuffles are cheaper than merges.
  SEGSORT_DEVICE void merge_words() const {
    u32* row = tile_.words + tile_.team.thread() * kItemsPerThread;
    Buckets::Words words = Buckets::Words::load(row);
    bitonic_sort<Unrolled::kNo>(words, tile_.team.lane, kWarpSize, kWarpSize);
    words.store(row);
    tile_.team.sync();
    const Sequence all = trip_.layout.sequence(tile_.team);
    MergeSort<kItemsPerThread, Ties::kFree, u32, ImageLess>(tile_.team, tile_.words, nullptr, all, {})
        .merge_rows(2 * kWarpSize);
  }

  // The images take the keys' place in the tile. It leaves the words that a sort of prefixes would.
  SEGSORT_DEVICE void merge_images() const {
    const TileNulls<Span>& nulls = sort_.nulls();
    auto* images = reinterpret_cast<Image*>(tile_.keys);
    Items<Image> mine;
    for_each_slot(tile_.team, [&](Slot slot) {
      (sizeof(KeyCell) == sizeof(Image) ? images[slot] : mine[slot.item]) = image_of(sort_.ordinal_in(slot));
    });
    if constexpr (sizeof(KeyCell) != sizeof(Image)) {
      tile_.team.sync();
      for_each_slot(tile_.team, [&](Slot slot) { images[slot] = mine[slot.item]; });
    }
    tile_.team.sync();
    nulls.remove_from(images);
    if constexpr (kNullable) nulls.list_keys(tile_.words);
    constexpr Ties kTies = kImageIsItem ? Ties::kFree : kNullable ? Ties::kCarried : Ties::kTracked;
    MergeSort<kItemsPerThread, kTies, Image, ImageLess>(tile_.team, images, tile_.words, nulls.keys(), {}).sort();

    if constexpr (kImageIsItem) {
      for_each_slot(tile_.team, [&](int slot) {
        images[slot] = ordinal_with(images[slot]);
        tile_.words[slot] = slot;
      });
    }
  }

  const Trip<Span>& trip_;
  const Tile& tile_;
  WordSort<Span> sort_;
};

}  // namespace segsort
