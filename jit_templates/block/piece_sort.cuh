// A team sorts one piece: by buckets if its keys are smooth, else by merging.
#pragma once

#include "block/bucket_sort.cuh"
#include "block/word_sort.cuh"

namespace segsort {

class PieceSort {
 public:
  SEGSORT_DEVICE explicit PieceSort(const Trip<Span>& trip)
      : tile_(trip.tile), length_(trip.layout.length), sort_(trip) {}

  // Calls `sorted` just before the writing.
  template <class Callback>
  SEGSORT_DEVICE void run(Callback sorted) const {
    const auto ordinals = sort_.load();
    const Buckets buckets(tile_.team, tile_.words);
    const Bounds bounds = sort_.bounds_of(ordinals);

    const int origin_bits = greater(bit_width(tile_.team.warps * kSlotsPerWarp - 1), 32 - ValuePrefix::kMostBits);
    const u32 origin_mask = (1U << origin_bits) - 1;
    if constexpr (kImageIsWord) {
      sort_images(ordinals, buckets, bounds);
    } else if (bounds.low == bounds.high) {
      for_each_slot(tile_.team, [&](int slot) { tile_.words[slot] = slot; });
    } else if (!sort_prefixes(buckets, bounds, origin_bits)) {
      sort_.sort_by_merging(whole());
    }
    sorted();
    sort_.finish(origin_mask);
  }

 private:
  using Buckets = BucketSort<kItemsPerThread>;

  SEGSORT_DEVICE Sequence whole() const { return {0, length_, length_}; }

  SEGSORT_DEVICE void sort_images(const Items<Image>& ordinals, const Buckets& buckets, Bounds bounds) const {
    Buckets::Words words;
    for_each_slot(tile_.team, [&](Slot slot) { words[slot.item] = u32(image_of(ordinals[slot.item])); });
    const bool varied = bounds.low != bounds.high;
    if (varied && buckets.sort(words, first_slot(tile_.team), length_, u32(bounds.low), u32(bounds.high), 0)) return;
    for_each_slot(tile_.team, [&](Slot slot) { tile_.words[slot] = words[slot.item]; });
    if (varied) sort_.sort_by_merging(whole());
  }

  SEGSORT_DEVICE bool sort_prefixes(const Buckets& buckets, Bounds bounds, int origin_bits) const {
    const u32 origin_mask = (1U << origin_bits) - 1;
    Buckets::Words words;
    const auto make_words = [&](const auto& prefix) {
      for_each_slot(tile_.team,
                    [&](Slot slot) { words[slot.item] = (prefix(sort_.ordinal_in(slot)) << origin_bits) + slot; });
      return prefix.largest() << origin_bits | origin_mask;
    };
    const BitPrefix by_bits(bounds, 32 - origin_bits);
    const ValuePrefix by_value(bounds, 32 - origin_bits);
    // Within a factor of two, the images of floats are as even as their values.
    const bool narrow = bounds.high - bounds.low < Image{1} << kMantissaBits;
    const bool use_value = kOrdinalIsFloat && !narrow && by_value.usable();
    const u32 largest = use_value ? make_words(by_value) : make_words(by_bits);
    if (!buckets.sort(words, first_slot(tile_.team), length_, 0, largest, ~origin_mask)) return false;
    return (!use_value && by_bits.exact()) || sort_.settle_ties(whole(), origin_mask);
  }

  const Tile& tile_;
  int length_;
  WordSort<Span> sort_;
};

}  // namespace segsort
