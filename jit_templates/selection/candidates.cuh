// The last steps of a selection. A team has listed candidates on chip, in input order, and the wanted items are among
// them. It narrows them down, ranks them, and moves the best to the output.
#pragma once

#include "block/ranks.cuh"
#include "block/take.cuh"
#include "selection/output.cuh"
#include "selection/ranked.cuh"

namespace segsort {

// Each thread has room for kIndices candidates, and for kKeys keys, which may serve other ends before.
template <class Job, int kKeys, int kIndices, int kMostKept>
class Candidates {
  static constexpr SelectPolicy kPolicy = Job::kPolicy.select;
  static constexpr int kRanks = kPolicy.ranks_per_thread;

 public:
  using Key = typename SegmentKeys<Job>::Key;

  // For all teams of a block.
  template <int kThreads>
  struct Storage {
    alignas(16) Key keys[kThreads * kKeys];
    u32 indices[kThreads * kIndices];
    Histogram::Storage<kThreads> histogram;
  };

  template <int kThreads>
  SEGSORT_DEVICE Candidates(const Team& team, Storage<kThreads>& storage, int first_warp)
      : team(team),
        keys(storage.keys + first_warp * kWarpSize * kKeys),
        list{storage.indices + first_warp * kWarpSize * kIndices, team.threads() * kIndices},
        histogram(storage.histogram.of_team(first_warp)) {}

  const Team team;
  Key* const keys;  // by slot, which is a place in the list
  IndexList list;
  const Histogram histogram;

  // position_of(index) is where in the segment the candidate with that index is. Ends with a barrier.
  template <class PositionOf>
  SEGSORT_DEVICE void load_keys(const SegmentKeys<Job>& segment, PositionOf position_of) {
    constexpr int kInFlight = kPolicy.gathers_in_flight;
#pragma unroll 1
    for (int first = team.thread(); first < list.count; first += kInFlight * team.threads()) {
      Key loaded[kInFlight] = {};
      for_slots<kInFlight>(first, list.count,
                           [&](int i, int slot) { loaded[i] = segment[position_of(list.indices[slot])]; });
      for_slots<kInFlight>(first, list.count, [&](int i, int slot) { keys[slot] = loaded[i]; });
    }
    team.sync();
  }

  // Once the keys are loaded: writes the segment's best. At least that many must be listed.
  template <class PositionOf>
  SEGSORT_DEVICE void deliver(const Job& job, const Segment& segment, PositionOf position_of) const {
    const int kept = int(segment.kept);
    const u32* slots = histogram.counts;
    if constexpr (Job::kTraits.by_position) {
      narrow(kept, kept);
    } else if (list.count <= few()) {
      slots = rank_few(list.count, [](int i) { return i; });
    } else {
      const int count = narrow(kept, greater(few(), 1 << ceil_log2(kept)));
      slots = kMostKept <= kPolicy.few || count <= few() ? rank_few(count, [&](int i) { return histogram.counts[i]; })
                                                         : rank_many(count);
    }
#pragma unroll 1
    for (int first = team.warp * kWarpSize; first < kept; first += team.threads()) {
      const u32 slot = slots[lesser(first + team.lane, kept - 1)];
      write_selected_row<kKeysSurvive>(job, segment,
                                       Selected<Key>{first + team.lane, position_of(list.indices[slot]), keys[slot]});
    }
  }

 private:
  static_assert(kRanks <= Histogram::kBinsPerThread, "the chosen slots take the histogram's place");

  using Words = RankedWords<typename Job::Order>;
  using Word = typename Words::Word;
  static_assert(kRanks * sizeof(Word) <= kKeys * sizeof(Key), "the network's words take the keys' place");

  // Unless they have room after them.
  static constexpr bool kKeysSurvive =
      kMostKept <= kPolicy.few || kRanks * sizeof(Word) <= (kKeys - kIndices) * sizeof(Key);

  template <int kCount, class Visit>
  SEGSORT_DEVICE void for_slots(int first, int end, Visit visit) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (first + i * team.threads() >= end) break;
      visit(i, first + i * team.threads());
    }
  }

  // So many are ranked by pairs.
  SEGSORT_DEVICE int few() const { return team.warps >= kPolicy.many_warps ? 2 * kPolicy.few : kPolicy.few; }

  // Chooses the slots of the best `fewest` to `most` candidates, in input order, and returns their count.
  SEGSORT_DEVICE int narrow(int fewest, int most) const {
    IndexList chosen{histogram.counts, most};
    if (list.count > most) {
      simt::trace("candidates: narrowed");
      const KeysOnChip<Key> all{keys, list.count};
      take(team, all, find_cut(team, all, fewest, most, histogram), chosen);
      return chosen.count;
    }
#pragma unroll 1
    for (int slot = team.thread(); slot < list.count; slot += team.threads()) chosen.indices[slot] = slot;
    team.sync();
    return list.count;
  }

  // These two return the chosen slots in the order of their keys.

  template <class SlotOf>
  SEGSORT_DEVICE const u32* rank_few(int count, SlotOf chosen) const {
    simt::trace("candidates: ranked by pairs");
    u32* ranked = histogram.counts + count;
    rank_by_pairs(
        team, count, [&](int i) { return Words::of(keys[chosen(i)], i); },
        [&](int rank, int i) { ranked[rank] = chosen(i); });
    team.sync();
    return ranked;
  }

  SEGSORT_DEVICE const u32* rank_many(int count) const {
    u32* chosen = histogram.counts;
    simt::trace("candidates: ranked by a network");
    const int first = kRanks * team.thread();
    auto slots = Row<u32, kRanks>::load(chosen + first);
    Row<Word, kRanks> words;
#pragma unroll
    for (int i = 0; i < kRanks; ++i) words[i] = first + i < count ? Words::of(keys[slots[i]], slots[i]) : ~Word{};
    bitonic_sort(team, 1 << ceil_log2(ceil_div(count, kRanks * kWarpSize)), words,
                 reinterpret_cast<Word*>(keys + (kKeysSurvive ? team.threads() * kIndices : 0)));
#pragma unroll
    for (int i = 0; i < kRanks; ++i) slots[i] = Words::number_of(words[i]);
    slots.store(chosen + first);
    team.sync();
    return chosen;
  }
};

}  // namespace segsort
