// Sorts or merges a tile with the user's comparator. Narrow keys are merged on chip. Wide ones stay in global memory,
// and their slots are merged instead.
#pragma once

#include "block/merge_sort.cuh"
#include "block/tile.cuh"

namespace segsort {

template <class Layout>
class ComparisonSort {
 public:
  // Also a barrier.
  SEGSORT_DEVICE explicit ComparisonSort(const Trip<Layout>& trip) : trip_(trip) {
    trip.fetch_keys();
    trip.fetch_values_early();
    if constexpr (!kIsNarrow<Key>) for_each_slot(trip.tile.team, [&](int slot) { trip.tile.words[slot] = slot; });
    simt::wait_for_copies();
    trip.tile.team.sync();
  }

  SEGSORT_DEVICE void sort(Sequence sequence) const { merger(sequence).sort(); }

  // The slots before `middle` are in order, and so are the others.
  SEGSORT_DEVICE void merge(int middle, int end) const { merger({0, end, end}).merge_halves(middle); }

  SEGSORT_DEVICE void write() const {
    if constexpr (!kIsNarrow<Key>) {
      trip_.write_keys(~0U);
    } else if (trip_.route.writes_keys) {
      trip_.keys().write([&](int slot) { return trip_.tile.keys[slot]; });
    }
    trip_.write_values(~0U);
  }

 private:
  using Element = Choose<kIsNarrow<Key>, KeyCell, u32>;
  static constexpr Ties kTies = kIsNarrow<Key> && kHasValues ? Ties::kTracked : Ties::kStable;

  struct ElementLess {
    const Trip<Layout>& trip;

    SEGSORT_DEVICE bool operator()(Element a, Element b) const {
      const Params& params = trip.route.params;
      if constexpr (kIsNarrow<Key>) {
        const auto first = untyped(a);
        const auto second = untyped(b);
        return comes_before(params, &first, &second);
      } else {
        const KeyColumn keys = trip.route.keys();
        return keys.with_item(trip.layout.some_index(int(a), 0), [&](const void* first) {
          return keys.with_item(trip.layout.some_index(int(b), 0),
                                [&](const void* second) { return comes_before(params, first, second); });
        });
      }
    }
  };

  SEGSORT_DEVICE auto merger(Sequence sequence) const {
    const Tile& tile = trip_.tile;
    auto* elements = kIsNarrow<Key> ? reinterpret_cast<Element*>(tile.keys) : reinterpret_cast<Element*>(tile.words);
    return MergeSort<kItemsPerThread, kTies, Element, ElementLess>(tile.team, elements, tile.words, sequence, {trip_});
  }

  const Trip<Layout>& trip_;
};

}  // namespace segsort
