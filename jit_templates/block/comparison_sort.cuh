// Sorts or merges a tile with the user's comparator. Narrow keys are merged on chip. Wide ones stay in global memory,
// and their slots are merged instead.
#pragma once

#include "block/merge_sort.cuh"
#include "block/tile_nulls.cuh"

namespace segsort {

template <class Layout>
class ComparisonSort {
 public:
  SEGSORT_DEVICE explicit ComparisonSort(const Trip<Layout>& trip) : trip_(trip) {
    trip.fetch_keys();
    trip.fetch_values_early();
  }

  SEGSORT_DEVICE void sort() const {
    const Tile& tile = trip_.tile;
    TileNulls nulls(trip_);
    nulls.find();
    wait_for_elements();
    nulls.remove_from(elements());
    if constexpr (kTies == Ties::kCarried) nulls.list_keys(tile.words);
    merger(nulls.keys()).sort();
    if constexpr (kIsNarrow<Key>) nulls.insert_keys(tile.keys, [](KeyCell key) { return key; });
    if constexpr (!kIsNarrow<Key> || kHasValues) nulls.insert_origins();
  }

  // The slots before `middle` are in order, and so are the others. None is null.
  SEGSORT_DEVICE void merge(int middle, int end) const {
    wait_for_elements();
    merger({0, end, end}).merge_halves(middle);
  }

  SEGSORT_DEVICE void write() const {
    if constexpr (!kIsNarrow<Key>) {
      trip_.write_keys(~0U);
    } else if (trip_.route.writes_keys()) {
      trip_.keys().write([&](int slot) { return trip_.tile.keys[slot]; });
    }
    trip_.write_values(~0U);
  }

 private:
  static constexpr int kItems = Layout::kItems;
  using Element = Choose<kIsNarrow<Key>, KeyCell, u32>;
  static constexpr Ties kTies = !kIsNarrow<Key> || !kHasValues ? Ties::kStable
                                : kNullable                    ? Ties::kCarried
                                                               : Ties::kTracked;

  struct ElementLess {
    const Trip<Layout>& trip;

    SEGSORT_DEVICE bool operator()(Element a, Element b) const {
      if constexpr (kIsNarrow<Key>) {
        const auto first = untyped(a);
        const auto second = untyped(b);
        return comes_before(trip.route.params, &first, &second);
      } else {
        return comes_before(trip.route.keys(), trip.layout.some_index(int(a), 0), trip.layout.some_index(int(b), 0));
      }
    }
  };

  SEGSORT_DEVICE Element* elements() const {
    return kIsNarrow<Key> ? reinterpret_cast<Element*>(trip_.tile.keys) : reinterpret_cast<Element*>(trip_.tile.words);
  }

  SEGSORT_DEVICE void wait_for_elements() const {
    const Tile& tile = trip_.tile;
    if constexpr (!kIsNarrow<Key>) for_each_slot<kItems>(tile.team, [&](int slot) { tile.words[slot] = slot; });
    simt::wait_for_copies();
    tile.team.sync();
  }

  SEGSORT_DEVICE auto merger(Sequence sequence) const {
    const Tile& tile = trip_.tile;
    return MergeSort<kItems, kTies, Element, ElementLess>(tile.team, elements(), tile.words, sequence, {trip_});
  }

  const Trip<Layout>& trip_;
};

}  // namespace segsort
