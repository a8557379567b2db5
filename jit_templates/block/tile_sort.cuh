// The steps that all sorts on chip share. They differ in how they sort the words, between load() and finish().
#pragma once

#include "block/merge_sort.cuh"
#include "block/tile.cuh"

namespace segsort {

template <class Layout>
class TileSort {
 public:
  using Keys = Row<Image, kItemsPerThread, 1>;

  SEGSORT_DEVICE TileSort(const Tile& tile, const Layout& layout, const Route& route)
      : tile_(tile), layout_(layout), route_(route) {}

  // Reads this thread's keys, and keeps a copy in the tile unless the words will tell all. Empty slots get the last
  // key.
  SEGSORT_DEVICE Keys load() const {
    Keys keys;
    tile_.for_each_slot([&](Slot slot) { keys[slot.item] = tile_.load_key(layout_, route_, slot, last_key()); });
    tile_.fetch_values_early(layout_, route_);
    if constexpr (!kImageIsWord) tile_.for_each_slot([&](Slot slot) { tile_.keys[slot] = keys[slot.item]; });
    return keys;
  }

  // The bounds of all the tile's images. Also a barrier.
  SEGSORT_DEVICE Bounds bounds_of(const Keys& keys) const {
    Bounds bounds;
    tile_.for_each_slot([&](Slot slot) {
      const Image image = image_of(keys[slot.item]);
      bounds.low = lesser(bounds.low, image);
      bounds.high = greater<Image>(bounds.high, slot.held_in(layout_) ? image : 0);
    });
    return tile_.team.combine(bounds);
  }

  // Given sorted words, orders the items whose prefixes tie by their whole keys, with rounds of odd-even transposition.
  // Returns false if that would take too long.
  SEGSORT_DEVICE bool settle_ties(Sequence sequence, u32 origin_mask) const {
    constexpr int kMostRounds = 12;
    const Team& team = tile_.team;
    const int first = team.thread() * kItemsPerThread;
    u32* words = tile_.words + first;
    const u32 ties = find_ties(words, sequence.end - first - 1, origin_mask);
    if (!team.any(ties != 0)) return true;

    for (int round = 0; round < kMostRounds; ++round) {
      bool swapped = false;
      for (u32 pending = ties & 0x55555555U << ((first + round) & 1); pending != 0; pending &= pending - 1) {
        u32* pair = words + lowest_bit(pending);
        const u32 a = pair[0];
        const u32 b = pair[1];
        if (image_of(tile_.keys[b & origin_mask]) < image_of(tile_.keys[a & origin_mask])) {
          pair[0] = b;
          pair[1] = a;
          swapped = true;
        }
      }
      const int busy = team.count(swapped);
      if (busy == 0 && round > 0) return true;
      if (busy > team.threads() / 2 && round > 1) break;
    }
    return false;
  }

  // The way that works for all keys, if they are in the tile. It leaves what sorted words would.
  SEGSORT_DEVICE void sort_by_merging(Sequence sequence) const {
    constexpr bool kTracksOrigins = !kImageIsItem;
    Image* images = kImageIsWord ? reinterpret_cast<Image*>(tile_.words) : tile_.keys;
    if constexpr (!kImageIsWord) tile_.for_each_slot([&](int slot) { images[slot] = image_of(images[slot]); });
    tile_.team.sync();
    MergeSort<kItemsPerThread, kTracksOrigins, Image, ImageLess>(tile_.team, images, tile_.words, sequence, {}).sort();

    if constexpr (kTracksOrigins) {
      if constexpr (kWritesKeys) tile_.fetch_keys(layout_, route_);
    } else if constexpr (!kImageIsWord) {
      tile_.for_each_slot([&](int slot) {
        images[slot] = key_of(images[slot]);
        tile_.words[slot] = slot;
      });
    }
  }

  // Writes the items in the order of the words, which must have passed a barrier.
  SEGSORT_DEVICE void finish(u32 origin_mask) const {
    if constexpr (kImageIsWord) {
      tile_.write(layout_, route_.target_keys(), [&](int slot) { return key_of(tile_.words[slot]); });
    } else {
      simt::wait_for_copies();
      tile_.team.sync();
      if constexpr (kWritesKeys) tile_.write_keys(layout_, route_, origin_mask);
      tile_.write_values(layout_, route_, origin_mask);
    }
  }

 private:
  // A bit for each of the row's first `pairs` words that shares its prefix with the next.
  static SEGSORT_DEVICE u32 find_ties(const u32* words, int pairs, u32 origin_mask) {
    const auto row = Row<u32, kItemsPerThread>::load(words);
    const u32 after = pairs >= kItemsPerThread ? words[kItemsPerThread] : 0;
    u32 ties = 0;
#pragma unroll
    for (int i = 0; i < kItemsPerThread; ++i) {
      if (((row[i] ^ (i + 1 < kItemsPerThread ? row[i + 1] : after)) & ~origin_mask) == 0) ties |= 1U << i;
    }
    return ties & ((1U << clamp(pairs, 0, kItemsPerThread)) - 1);
  }

  const Tile& tile_;
  const Layout& layout_;
  const Route& route_;
};

}  // namespace segsort
