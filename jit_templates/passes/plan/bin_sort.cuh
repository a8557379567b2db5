// The ways in which a warp sorts the bins of its tile. With radix keys, that is by a bitonic network.
#pragma once

#include "passes/plan/sort_by_codes.cuh"
#include "passes/plan/sort_in_rounds.cuh"
#include "tile/comparison_sort.cuh"
#include "tile/twins.cuh"

namespace segsort::plan {

// For bare keys of up to 32 bits, whose radix keys are the words. Nulls stay in registers meanwhile. Returns false, and
// does nothing, if some are twins (tile/twins.cuh).
template <class Order, class Io>
SEGSORT_DEVICE bool sort_bins_by_key_words(const Io& io) {
  using Encoding = typename Order::Encoding;
  constexpr int kItems = Io::kItems;
  const auto& tile = io.tile;
  const auto cells = Mover(io.source.keys()).load(tile.team, io.layout, last_that_is_no_twin<Encoding>());
  if (Encoding::kSharesRadixKeys && simt::ballot(has_twin<Encoding>(cells)) != 0) return false;
  TileNullsFor<typename Order::Nulls, Io> nulls(io);
  nulls.find();
  for_each_slot<kItems>(tile.team, [&](Slot slot) { tile.words[slot] = Encoding::encode(cells[slot.item]); });
  tile.team.sync();

  u32* row = tile.words + tile.team.lane * kItems;
  const auto unsorted = Row<u32, kItems>::load(row);
  Row<u32, kItems> words;
#pragma unroll
  for (int i = 0; i < kItems; ++i) words[i] = nulls.is_null(i) ? ~0U : unsorted[i];
  bitonic_sort<Unrolled::kYes>(words, tile.team.lane, io.layout.lanes, io.layout.most_lanes);
  words.store(row);
  tile.team.sync();
  const auto key_for = [&](int slot) { return Encoding::decode(tile.words[slot]); };
  if (io.writes_only_wanted()) {
    io.write_wanted(nulls.count(), 0, key_for);
  } else {
    nulls.insert(tile.words, unsorted);
    io.write_keys_as(key_for);
  }
  return true;
}

// `way` is the one that has served the warp's last tile.
template <class Job, class Io>
SEGSORT_DEVICE void sort_bins(const Job& job, const Io& io, int& way) {
  if constexpr (!Job::Order::kHasRadixKeys) {
    ComparisonSort sort(job, io);
    sort.sort();
    sort.write();
  } else if constexpr (Job::kTraits.keys_are_words()) {
    sort_bins_by_key_words<typename Job::Order>(io);
  } else {
    if constexpr (Job::kTraits.are_words_but_for_twins() && Job::kTraits.key.size == 4) {
      if (way == kLeadingBits && sort_bins_by_key_words<typename Job::Order>(io)) return;
      way = greater<int>(way, kWithOrigins);
    }
    using Bins = BinWords<Job, Io>;
    using Sort = Choose<Bins::Encoding::kIsFloat || Bins::kAlwaysExact, SortInRounds<Bins>, SortByCodes<Job, Bins>>;
    Bins bins(job, io);
    bins.sort_by([&](auto bounds, bool exact, u32 first_prefix) { Sort(bins, bounds).run(exact, first_prefix, way); });
  }
}

}  // namespace segsort::plan
