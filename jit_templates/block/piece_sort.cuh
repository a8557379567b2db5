// A team sorts one piece: by buckets if its keys are smooth, else by merging.
#pragma once

#include "block/bucket_sort.cuh"
#include "block/word_sort.cuh"

namespace segsort {

class PieceSort {
 public:
  SEGSORT_DEVICE explicit PieceSort(const Trip<Span>& trip) : trip_(trip), tile_(trip.tile), sort_(trip) {}

  // Calls `sorted` just before the writing.
  template <class Callback>
  SEGSORT_DEVICE void run(Callback sorted) {
    const auto ordinals = sort_.load();
    const Buckets buckets(tile_.team, tile_.words);
    const Bounds bounds = sort_.bounds_of(ordinals);

    const int origin_bits = greater(bit_width(tile_.team.warps * kSlotsPerWarp - 1), 32 - ValuePrefix::kMostBits);
    const u32 origin_mask = (1U << origin_bits) - 1;
    if (bounds.low >= bounds.high) {
      keep_order(bounds.low);
    } else if constexpr (kImageIsWord) {
      sort_images(ordinals, buckets, bounds);
    } else if (!sort_prefixes(buckets, bounds, origin_bits)) {
      sort_.sort_by_merging();
    }
    sorted();
    sort_.finish(origin_mask);
  }

 private:
  using Buckets = BucketSort<kItemsPerThread>;

  SEGSORT_DEVICE BucketWork work() const {
    const TileNulls<Span>& nulls = sort_.nulls();
    const int needed = trip_.layout.to.kept - (kNullsFirst ? nulls.count() : 0);
    return {.first_slot = first_slot(tile_.team),
            .length = trip_.layout.length,
            .nulls = nulls.count(),
            .null_items = nulls.in_moves(),
            .needed = trip_.sparse ? greater(needed, 1) : kBlock.threads * kItemsPerThread};
  }

  // For keys that all have this image.
  SEGSORT_DEVICE void keep_order(Image image) const {
    for_each_slot(tile_.team, [&](int slot) { tile_.words[slot] = kImageIsWord ? u32(image) : slot; });
    if constexpr (kNullable) tile_.team.sync();
    if constexpr (!kImageIsWord) sort_.nulls().remove_from(tile_.words);
  }

  SEGSORT_DEVICE void sort_images(const Items<Image>& ordinals, const Buckets& buckets, Bounds bounds) const {
    Buckets::Words words;
    for_each_slot(tile_.team, [&](Slot slot) { words[slot.item] = u32(image_of(ordinals[slot.item])); });
    if (buckets.sort(words, work(), u32(bounds.low), u32(bounds.high), 0) > 0) return;
    for_each_slot(tile_.team, [&](Slot slot) { tile_.words[slot] = words[slot.item]; });
    sort_.sort_by_merging();
  }

  SEGSORT_DEVICE bool sort_prefixes(const Buckets& buckets, Bounds bounds, int origin_bits) const {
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
    return sorted > 0 && ((!use_value && by_bits.exact()) || sort_.settle_ties(sorted, origin_mask));
  }

  const Trip<Span>& trip_;
  const Tile& tile_;
  WordSort<Span> sort_;
};

}  // namespace segsort
