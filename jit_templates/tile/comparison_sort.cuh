// Sorts a tile with the user's comparator. Narrow keys are merged on chip. Wide ones stay in global memory,
// and their slots are merged instead.
#pragma once

#include "tile/tile_nulls.cuh"

namespace segsort {

template <class Job, class Io>
class ComparisonSort {
  using Order = typename Job::Order;
  using KeyCell = typename Order::KeyCell;
  using Nulls = TileNullsFor<typename Order::Nulls, Io>;
  static constexpr bool kKeysOnChip = Job::Key::kIsNarrow;
  static constexpr bool kHasValues = Job::Source::kHasValues;

 public:
  SEGSORT_DEVICE ComparisonSort(const Job& job, const Io& io) : order_(job.order()), io_(io) {
    io.fetch_keys();
    io.fetch_values_early();
  }

  SEGSORT_DEVICE void sort() {
    Nulls nulls(io_);
    nulls.find();
    nulls_ = nulls.count();
    wait_for_elements();
    nulls.remove_from(elements());
    if constexpr (kTies != Ties::kStable) nulls.list_keys(io_.tile.words);
    merger(nulls.keys()).sort();
    if constexpr (kKeysOnChip) nulls.insert_keys(io_.tile.keys, [](KeyCell key) { return key; });
    if constexpr (!kKeysOnChip || kHasValues) nulls.insert_origins();
  }

  SEGSORT_DEVICE void write() const {
    const auto key_for = [&](int slot) { return io_.tile.keys[slot]; };
    if (io_.writes_only_wanted()) return io_.write_wanted(nulls_, ~0U, key_for);
    if constexpr (kKeysOnChip) {
      io_.write_keys_as(key_for);
    } else {
      io_.write_keys(~0U);
    }
    io_.write_values(~0U);
  }

 private:
  using Element = Choose<kKeysOnChip, KeyCell, u32>;
  static constexpr Ties kTies = kKeysOnChip && kHasValues ? Nulls::kOrigins : Ties::kStable;

  struct ElementLess {
    using MayBeNoOrder = void;

    Order order;
    const Io& io;

    SEGSORT_DEVICE bool operator()(Element a, Element b) const {
      if constexpr (kKeysOnChip) {
        const auto first = untyped(a);
        const auto second = untyped(b);
        return order.comes_before(&first, &second);
      } else {
        const auto keys = io.source.keys();
        const auto& stored = as_stored(io.layout, keys);
        return order.comes_before(keys, stored.some_index(int(a), 0), stored.some_index(int(b), 0));
      }
    }
  };

  SEGSORT_DEVICE Element* elements() const {
    return kKeysOnChip ? reinterpret_cast<Element*>(io_.tile.keys) : reinterpret_cast<Element*>(io_.tile.words);
  }

  SEGSORT_DEVICE void wait_for_elements() const {
    const auto& tile = io_.tile;
    if constexpr (!kKeysOnChip) for_each_slot<Io::kItems>(tile.team, [&](int slot) { tile.words[slot] = slot; });
    simt::wait_for_copies();
    tile.team.sync();
  }

  SEGSORT_DEVICE auto merger(Sequence sequence) const {
    return MergeSort<Job::kPolicy.merge_sort, Io::kItems, kTies, Element, ElementLess>(
        io_.tile.team, elements(), io_.tile.words, sequence, {order_, io_});
  }

  Order order_;
  const Io& io_;
  int nulls_ = 0;  // of this thread's sequence
};

}  // namespace segsort
