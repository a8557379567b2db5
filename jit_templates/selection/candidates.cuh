// The last steps of a selection. A team has listed candidates on chip, in input order, and the wanted items are among
// them. It narrows them down, ranks them, and moves the best to the output.
#pragma once

#include "block/ranks.cuh"
#include "block/take.cuh"
#include "io/mover.cuh"
#include "selection/segment_keys.cuh"

namespace segsort {

// Each thread has room for kIndices candidates, and for kKeys keys, which may serve other ends before.
template <class Job, int kKeys, int kIndices, int kMostKept>
class Candidates {
  static constexpr SelectPolicy kPolicy = Job::kPolicy.select;
  static constexpr int kRanks = kPolicy.ranks_per_thread;
  static constexpr int kKeyBits = FullKeys<typename Job::Order>::kBits;
  static constexpr int kSlotBits = 16;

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
      write_row(job, segment, first, position_of(list.indices[slot]), keys[slot]);
    }
  }

  // For a warp: lane i has the position and the full key of the item that goes to place first + i of the segment's
  // output, or, past the last place, of any item.
  static SEGSORT_DEVICE void write_row(const Job& job, const Segment& segment, int first, i64 position, Key key) {
    using Encoding = typename Job::Order::Encoding;
    const int lane = lane_index();
    const bool is_kept = first + lane < int(segment.kept);
    const i64 target = job.window().target(segment.index, segment.begin) + first;
    const auto source = job.input_of(segment);
    const auto sink = job.sink(kOutput);
    const Anchor anchor{segment.begin + position, position};
    if (sink.takes_keys()) {
      const Mover mover(source.keys(), sink.keys());
      bool is_known = false;
      if constexpr (kDecodesKeys) {
        is_known = Encoding::is_unique({key, key});
        mover.put(is_kept && is_known, target + lane, Encoding::decode(key));
      }
      mover.move(anchor, {{is_kept && !is_known, 0, target + lane}});
    }
    if constexpr (Job::Source::kHasValues)
      Mover(source.values(), sink.values()).move(anchor, {{is_kept, 0, target + lane}});
    if constexpr (Job::Order::Nulls::kExist) {
      const u32 written = simt::ballot(is_kept);
      const u32 nulls = simt::ballot(SegmentKeys<Job>(job, segment).is_null(position));
      if (lane == 0) sink.validity().write_bits(target, written, written & ~nulls);
    }
  }

 private:
  static_assert(kRanks <= Histogram::kBinsPerThread, "the chosen slots take the histogram's place");

  // A key above its slot.
  using Word = Choose<kKeyBits + kSlotBits <= 128, UnsignedOfBits<kKeyBits + kSlotBits>, Joined<Key, u32>>;
  static_assert(kRanks * sizeof(Word) <= kKeys * sizeof(Key), "the network's words take the keys' place");

  // Where the words have room after the keys, most keys need not be read again to be written.
  static constexpr bool kKeysSurvive =
      kMostKept <= kPolicy.few || kRanks * sizeof(Word) <= (kKeys - kIndices) * sizeof(Key);
  static constexpr bool kDecodesKeys = kKeysSurvive && Job::kTraits.keys_are_scalars && !Job::Order::Nulls::kExist;

  static SEGSORT_DEVICE Word word_of(Key key, u32 slot) {
    if constexpr (kKeyBits + kSlotBits <= 128) {
      return Word{key} << (sizeof(Word) > 4 && kKeyBits + 32 <= 8 * sizeof(Word) ? 32 : kSlotBits) | slot;
    } else {
      return Word::of(key, slot);
    }
  }

  static SEGSORT_DEVICE u32 slot_of(Word word) {
    if constexpr (kKeyBits + kSlotBits <= 128) {
      return u16(word);
    } else {
      return word.low();
    }
  }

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
        team, count, [&](int i) { return word_of(keys[chosen(i)], i); },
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
    for (int i = 0; i < kRanks; ++i) words[i] = first + i < count ? word_of(keys[slots[i]], slots[i]) : ~Word{};
    bitonic_sort(team, 1 << ceil_log2(ceil_div(count, kRanks * kWarpSize)), words,
                 reinterpret_cast<Word*>(keys + (kKeysSurvive ? team.threads() * kIndices : 0)));
#pragma unroll
    for (int i = 0; i < kRanks; ++i) slots[i] = slot_of(words[i]);
    slots.store(chosen + first);
    team.sync();
    return chosen;
  }
};

}  // namespace segsort
