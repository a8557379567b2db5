// The ways in which a warp sorts the bins of its tile. With radix keys, that is by a bitonic network.
#pragma once

#include "passes/plan/sort_by_codes.cuh"
#include "passes/plan/sort_in_rounds.cuh"
#include "tile/comparison_sort.cuh"
#include "tile/twins.cuh"

namespace segsort::plan {

// For bare keys of up to 32 bits, whose radix keys are the words. Nulls and twins stay in registers meanwhile.
template <class Order, class Io>
SEGSORT_DEVICE void sort_bins_by_key_words(const Order& order, const Io& io) {
  constexpr int kItems = Io::kItems;
  const auto encoding = order.encoding();
  const auto& tile = io.tile;
  const auto cells = Mover(io.source.keys()).load(tile.team, io.layout, last_that_is_no_twin(encoding));
  TileNullsFor<typename Order::Nulls, Io> nulls(io);
  nulls.find();
  for_each_slot<kItems>(tile.team, [&](Slot slot) { tile.words[slot] = cells[slot.item]; });
  tile.team.sync();

  u32* row = tile.words + tile.team.lane * kItems;
  const auto unsorted = Row<u32, kItems>::load(row);
  Row<u32, kItems> words;
#pragma unroll
  for (int i = 0; i < kItems; ++i) words[i] = nulls.is_null(i) ? ~0U : encoding.encode(unsorted[i]);
  bitonic_sort<Unrolled::kYes>(words, tile.team.lane, io.layout.lanes, io.layout.most_lanes);
#pragma unroll
  for (u32& word : words.at) word = encoding.decode(word);
  words.store(row);
  tile.team.sync();
  const auto key_for = [&](int slot) { return tile.words[slot]; };
  if (io.writes_only_wanted()) return io.write_wanted(nulls.count(), 0, key_for);
  if constexpr (Order::Encoding::kSharesRadixKeys) put_back_twins(encoding, io, unsorted);
  nulls.insert(tile.words, unsorted);
  io.write_keys_as(key_for);
}

// `way` is the one that has served the warp's last tile.
template <class Job, class Io>
SEGSORT_DEVICE void sort_bins(const Job& job, const Io& io, int& way) {
  if constexpr (!Job::Order::kHasRadixKeys) {
    ComparisonSort sort(job, io);
    sort.sort();
    sort.write();
  } else if constexpr (Job::kTraits.keys_are_words_everywhere()) {
    sort_bins_by_key_words(job.order(), io);
  } else {
    using Bins = BinWords<Job, Io>;
    using Sort = Choose<Bins::Encoding::kIsFloat || Bins::kAlwaysExact, SortInRounds<Bins>, SortByCodes<Job, Bins>>;
    Bins bins(job, io);
    bins.sort_by([&](auto bounds, bool exact, u32 first_prefix) { Sort(bins, bounds).run(exact, first_prefix, way); });
  }
}

}  // namespace segsort::plan
