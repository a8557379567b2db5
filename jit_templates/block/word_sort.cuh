// The steps that all sorts of words share. They differ in how they sort the words, between load() and finish().
#pragma once

#include "block/merge_sort.cuh"
#include "block/tile_nulls.cuh"
#include "keys/prefix.cuh"

namespace segsort {

template <class Layout>
class WordSort {
 public:
  SEGSORT_DEVICE explicit WordSort(const Trip<Layout>& trip) : trip_(trip), tile_(trip.tile), nulls_(trip) {}

  // Returns this thread's ordinals, and keeps its keys in the tile unless the words will tell all.
  SEGSORT_DEVICE Items<Image> load() {
    if constexpr (!kIsNarrow<Key>) find_nulls();
    const Items<KeyCell> cells = load_key_cells(tile_.team, trip_.layout, trip_.route.keys(), nulls_.in_moves());
    trip_.fetch_values_early();
    if constexpr (kIsNarrow<Key>) find_nulls();  // while the keys are on their way
    Items<Image> ordinals;
    for_each_slot(tile_.team, [&](Slot slot) {
      if constexpr (!kImageIsWord) tile_.keys[slot] = cells[slot.item];
      ordinals[slot.item] = ordinal_of(trip_.route.params, cells[slot.item], has_key(slot));
    });
    return ordinals;
  }

  SEGSORT_DEVICE const TileNulls<Layout>& nulls() const { return nulls_; }

  // Otherwise the slot is empty, or its item is null.
  SEGSORT_DEVICE bool has_key(Slot slot) const { return slot.held_in(trip_.layout) && !nulls_.has(slot); }

  // From the tile again, which is cheaper than keeping it in a register.
  SEGSORT_DEVICE Image ordinal_in(Slot slot) const {
    return ordinal_of(trip_.route.params, tile_.keys[slot], has_key(slot));
  }

  // The bounds of all the tile's images. Also a barrier.
  SEGSORT_DEVICE Bounds bounds_of(const Items<Image>& ordinals) const {
    Bounds bounds;
    for_each_slot(tile_.team, [&](Slot slot) {
      const Image image = image_of(ordinals[slot.item]);
      bounds.low = lesser(bounds.low, image);
      bounds.high = greater<Image>(bounds.high, has_key(slot) ? image : 0);
    });
    return tile_.team.combine(bounds);
  }

  // Given sorted words, orders the items whose prefixes tie by their whole keys, with rounds of odd-even transposition.
  // Returns false if that would take too long.
  SEGSORT_DEVICE bool settle_ties(int end_slot, u32 origin_mask) const {
    constexpr int kMostRounds = 12;
    const Team& team = tile_.team;
    const int first = team.thread() * kItemsPerThread;
    u32* words = tile_.words + first;
    const u32 ties = find_ties(words, end_slot - first - 1, origin_mask);
    if (!team.any(ties != 0)) return true;

    for (int round = 0; round < kMostRounds; ++round) {
      bool swapped = false;
      for (u32 pending = ties & 0x55555555U << ((first + round) & 1); pending != 0; pending &= pending - 1) {
        u32* pair = words + lowest_bit(pending);
        const u32 a = pair[0];
        const u32 b = pair[1];
        if (image_in(b & origin_mask) < image_in(a & origin_mask)) {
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
  SEGSORT_DEVICE void sort_by_merging() const {
    Image* images = kImageIsWord ? reinterpret_cast<Image*>(tile_.words) : reinterpret_cast<Image*>(tile_.keys);
    if constexpr (!kImageIsWord) {
      Items<Image> mine;
      for_each_slot(tile_.team, [&](Slot slot) { mine[slot.item] = image_of(ordinal_in(slot)); });
      if constexpr (sizeof(KeyCell) != sizeof(Image)) tile_.team.sync();
      for_each_slot(tile_.team, [&](Slot slot) { images[slot] = mine[slot.item]; });
    }
    tile_.team.sync();
    nulls_.remove_from(images);
    if constexpr (kNullable && !kImageIsItem) nulls_.list_keys(tile_.words);
    constexpr Ties kTies = kImageIsItem ? Ties::kFree : kNullable ? Ties::kCarried : Ties::kTracked;
    MergeSort<kItemsPerThread, kTies, Image, ImageLess>(tile_.team, images, tile_.words, nulls_.keys(), {}).sort();

    if constexpr (!kImageIsItem) {
      if (trip_.route.writes_keys() && !trip_.sparse) trip_.fetch_keys();
    } else if constexpr (!kImageIsWord) {
      for_each_slot(tile_.team, [&](int slot) {
        images[slot] = ordinal_with(images[slot]);
        tile_.words[slot] = slot;
      });
    }
  }

  // Writes the items in the order of the words, which must have passed a barrier.
  SEGSORT_DEVICE void finish(u32 origin_mask) const {
    if constexpr (kImageIsWord) {
      nulls_.insert_keys(tile_.words, [](KeyCell key) { return u32(image_of(key)); });
      trip_.keys().write([&](int slot) { return ordinal_with(tile_.words[slot]); });
    } else {
      nulls_.insert_origins();
      simt::wait_for_copies();
      tile_.team.sync();
      if (trip_.sparse) return trip_.write_sparse(origin_mask);
      trip_.write_keys(origin_mask);
      trip_.write_values(origin_mask);
    }
  }

 private:
  SEGSORT_DEVICE void find_nulls() {
    nulls_.find();
    nulls_.find_in_moves();
  }

  SEGSORT_DEVICE Image image_in(u32 slot) const { return image_of(ordinal_of(trip_.route.params, tile_.keys[slot])); }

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

  const Trip<Layout>& trip_;
  const Tile& tile_;
  TileNulls<Layout> nulls_;
};

}  // namespace segsort
