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
    for_each_below(
        list.count, [&](int slot) { return segment[position_of(list.indices[slot])]; },
        [&](int slot, Key key) {
          if (slot < list.count) keys[slot] = key;
        });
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
    const auto find = [&](int place) {
      return Selected<Key>{place, position_of(list.indices[slots[place]]), keys[slots[place]]};
    };
    for_each_below(kept, find, [&](int place, const Selected<Key>& item) {
      write_selected_row<kKeysSurvive>(job, segment, Selected<Key>{place, item.position, item.key});
    });
  }

 private:
  static_assert(kRanks <= Histogram::kBinsPerThread, "the chosen slots take the histogram's place");

  using Words = RankedWords<typename Job::Order>;
  using Word = typename Words::Word;
  static_assert(kRanks * sizeof(Word) <= kKeys * sizeof(Key), "the network's words take the keys' place");

  // Unless they have room after them.
  static constexpr bool kKeysSurvive =
      kMostKept <= kPolicy.few || kRanks * sizeof(Word) <= (kKeys - kIndices) * sizeof(Key);

  // Calls use(i, find(i)) for each i below `count`, with several finds in flight if there are many. Warps stay whole:
  // past the end, use() gets the last that was found.
  template <class Find, class Use>
  SEGSORT_DEVICE void for_each_below(int count, Find find, Use use) const {
    constexpr int kMany = kMostKept <= kPolicy.few ? 1 : kPolicy.gathers_in_flight;
    int first = team.warp * kWarpSize;
#pragma unroll 1
    for (; kMany > 1 && first + (kMany - 1) * team.threads() < count; first += kMany * team.threads()) {
      decltype(find(0)) found[kMany];
#pragma unroll
      for (int i = 0; i < kMany; ++i) found[i] = find(lesser(first + i * team.threads() + team.lane, count - 1));
#pragma unroll
      for (int i = 0; i < kMany; ++i) use(first + i * team.threads() + team.lane, found[i]);
    }
#pragma unroll 1
    for (; first < count; first += team.threads()) use(first + team.lane, find(lesser(first + team.lane, count - 1)));
  }

  // So many are ranked by pairs.
  SEGSORT_DEVICE int few() const { return team.warps >= kPolicy.many_warps ? 2 * kPolicy.few : kPolicy.few; }

  // Chooses the slots of the best `fewest` to `most` candidates, in input order, and returns their count.
  SEGSORT_DEVICE int narrow(int fewest, int most) const {
    IndexList chosen{histogram.counts, most};
    if (list.count > most) {
      simt::trace(Path::kCandidatesNarrowed);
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
    simt::trace(Path::kCandidatesRankedByPairs);
    u32* ranked = histogram.counts + count;
    rank_by_pairs(
        team, count, [&](int i) { return Words::of(keys[chosen(i)], i); },
        [&](int rank, int i) { ranked[rank] = chosen(i); });
    team.sync();
    return ranked;
  }

  SEGSORT_DEVICE const u32* rank_many(int count) const {
    u32* chosen = histogram.counts;
    simt::trace(Path::kCandidatesRankedByANetwork);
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
