// The steps that all sorts of words share. They differ in how they sort the words, between load() and finish().
#pragma once

#include "block/tile_nulls.cuh"
#include "keys/prefix.cuh"

namespace segsort {

template <class Layout>
class WordSort {
  static constexpr int kItems = Layout::kItems;

 public:
  SEGSORT_DEVICE explicit WordSort(const Trip<Layout>& trip) : trip_(trip), tile_(trip.tile), nulls_(trip) {}

  // Returns this thread's ordinals, and keeps its keys in the tile unless the words will tell all.
  SEGSORT_DEVICE Items<Image, kItems> load() {
    if constexpr (!kIsNarrow<Key>) find_nulls();
    const Items<KeyCell, kItems> cells = load_key_cells(tile_.team, trip_.layout, trip_.route.keys(), key_items_);
    trip_.fetch_values_early();
    if constexpr (kIsNarrow<Key>) find_nulls();  // while the keys are on their way
    Items<Image, kItems> ordinals;
    for_each_slot<kItems>(tile_.team, [&](Slot slot) {
      if constexpr (!kImageIsWord) tile_.keys[slot] = cells[slot.item];
      ordinals[slot.item] = ordinal_of(trip_.route.params, cells[slot.item], has_key(slot));
    });
    return ordinals;
  }

  SEGSORT_DEVICE const TileNulls<Layout>& nulls() const { return nulls_; }

  // Otherwise the slot is empty, or its item is null.
  SEGSORT_DEVICE bool has_key(Slot slot) const {
    return kNullable ? (key_items_ >> slot.item & 1) != 0 : slot.held_in(trip_.layout);
  }
  SEGSORT_DEVICE u32 key_items() const { return key_items_; }

  // From the tile again, which is cheaper than keeping it in a register.
  SEGSORT_DEVICE Image ordinal_in(Slot slot) const {
    return ordinal_of(trip_.route.params, tile_.keys[slot], has_key(slot));
  }

  // The bounds of all the tile's images. Also a barrier.
  SEGSORT_DEVICE Bounds bounds_of(const Items<Image, kItems>& ordinals) const {
    Bounds bounds;
    for_each_slot<kItems>(tile_.team, [&](Slot slot) {
      const Image image = image_of(ordinals[slot.item]);
      bounds.low = lesser(bounds.low, !kNullable || has_key(slot) ? image : kGreatestImage);
      bounds.high = greater<Image>(bounds.high, has_key(slot) ? image : 0);
    });
    return tile_.team.combine(bounds);
  }

  // Given sorted words, orders the items whose prefixes tie by their whole keys, with rounds of odd-even transposition.
  // Returns false if that would take more than kMostRounds, or keeps too many threads busy to be likely not to.
  template <int kMostRounds>
  SEGSORT_DEVICE bool settle_ties(int end_slot, u32 origin_mask) const {
    const Team& team = tile_.team;
    const int first = team.thread() * kItems;
    u32* words = tile_.words + first;
    const u32 ties = find_ties(words, end_slot - first - 1, origin_mask);
    const bool many = simt::ballot(simt::popcount(ties) > kItems / 3) != 0;
    if (!team.any(many ? has_inversion(words, ties, origin_mask) : ties != 0)) return true;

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
      if (16 * busy * round > kMostRounds * team.threads()) break;
    }
    return false;
  }

  // Of the key in a slot.
  SEGSORT_DEVICE Image image_in(u32 slot) const { return image_of(ordinal_of(trip_.route.params, tile_.keys[slot])); }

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
    if constexpr (kNullable) key_items_ = nulls_.keys_in_moves();
  }

  // Many ties are mostly equal keys, which one look at the whole row can show.
  SEGSORT_DEVICE bool has_inversion(const u32* words, u32 ties, u32 origin_mask) const {
    bool found = false;
    Image before = 0;
#pragma unroll
    for (int i = 0; i <= kItems; ++i) {
      const Image image = ((ties | ties << 1) >> i & 1) != 0 ? image_in(words[i] & origin_mask) : 0;
      found = found || ((ties << 1 >> i & 1) != 0 && image < before);
      before = image;
    }
    return found;
  }

  // A bit for each of the row's first `pairs` words that shares its prefix with the next.
  static SEGSORT_DEVICE u32 find_ties(const u32* words, int pairs, u32 origin_mask) {
    const auto row = Row<u32, kItems>::load(words);
    const u32 after = pairs >= kItems ? words[kItems] : 0;
    u32 ties = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (((row[i] ^ (i + 1 < kItems ? row[i + 1] : after)) & ~origin_mask) == 0) ties |= 1U << i;
    }
    return ties & ((1U << clamp(pairs, 0, kItems)) - 1);
  }

  const Trip<Layout>& trip_;
  const Tile& tile_;
  TileNulls<Layout> nulls_;
  u32 key_items_ = ~0U;  // with nulls, a bit for each slot that has_key()
};

}  // namespace segsort
