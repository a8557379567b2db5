// Sorts bins of integers. If too many of their leading bits tie, the prefixes are their fields or their octaves, and
// after that the network sorts whole keys.
#pragma once

#include "block/fields.cuh"
#include "order/octaves.cuh"
#include "passes/plan/bin_words.cuh"

namespace segsort::plan {

// A whole radix key above a word, in as few registers as they fit in.
template <class RadixKey>
struct WideWord {
  u32 word;
  Registers<RadixKey> key;

  SEGSORT_DEVICE bool operator<(const WideWord& other) const {
    const auto mine = simt::bit_cast<RadixKey>(key);
    const auto theirs = simt::bit_cast<RadixKey>(other.key);
    if constexpr (sizeof(RadixKey) <= 8) {
      using Whole = Unsigned<2 * sizeof(RadixKey)>;
      return (Whole{mine} << 32 | word) < (Whole{theirs} << 32 | other.word);
    }
    return mine < theirs || (mine == theirs && word < other.word);
  }
};

template <class Job, class Bins>
class SortByCodes {
  using Encoding = typename Bins::Encoding;
  using RadixKey = typename Bins::RadixKey;
  using Words = typename Bins::Words;
  static constexpr PlanPolicy kPolicy = Bins::kPolicy;
  static constexpr int kItems = Bins::kItems;
  static constexpr int kPrefixBits = Bins::kPrefixBits;

 public:
  SEGSORT_DEVICE SortByCodes(const Bins& bins, Bounds<RadixKey> bounds)
      : bins_(bins), team_(bins.team), bounds_(bounds) {}

  SEGSORT_DEVICE void run(bool exact, u32 first_prefix, int& way) const {
    bool has_words = exact || (way == kLeadingBits && !looks_blind<kPolicy.blind_test_partners>(first_prefix));
#pragma unroll 1
    for (int next = greater<int>(way, kFields);; next = way + 1) {
      if (has_words) {
        bins_.run_network();
        if (exact || bins_.settle()) return;
      }
      way = bins_.io.layout.most_lanes >= kPolicy.fewest_lanes_for_codes ? next : kWholeKeys;
      if (way == kWholeKeys) return sort_whole_keys();
      has_words = way == kFields ? set_words_by_fields(exact) : set_words_by_octaves();
    }
  }

 private:
  SEGSORT_DEVICE RadixKey key_in(Slot slot) const { return bins_.steps.encoding().encode(bins_.steps.scalar_in(slot)); }

  // Each row gives one, so that every bin has its own.
  SEGSORT_DEVICE RadixKey sample() const {
    const int first = team_.lane * kItems;
    const bool has_key = first < bins_.io.layout.sequence(team_).end && !bins_.steps.nulls().is_null(0);
    return has_key ? bins_.steps.radix_key_in(first) : bounds_.low;
  }

  // For packed numbers, and for outliers and tails. Each returns false, and changes nothing, if it looks hopeless.
  SEGSORT_DEVICE bool set_words_by_fields(bool& exact) const {
    const auto key_in_slot = [&](Slot slot) { return key_in(slot); };
    const auto fields = Fields<RadixKey>::template find<kItems>(team_, bins_.steps.nulls(), sample(), key_in_slot);
    if (!fields.are_packed()) return false;
    Words codes;
    fields.join(team_, codes, key_in_slot);
    exact = simt::ballot(fields.width() > kPrefixBits) == 0;
    for_each_slot<kItems>(team_, [&](Slot slot) { bins_.set(slot, codes[slot.item] >> (32 - kPrefixBits)); });
    team_.sync();
    return true;
  }

  SEGSORT_DEVICE bool set_words_by_octaves() const {
    const Octaves<Encoding> octaves(bins_.steps.encoding(), sample(), bounds_, kWarpSize * kItems);
    const auto prefix_in = [&](Slot slot) {
      return octaves(bins_.steps.scalar_in(slot), key_in(slot), slot) >> (32 - kPrefixBits);
    };
    if (looks_blind<kPolicy.blind_test_partners_of_codes>(prefix_in({team_.lane, 0}))) return false;
    simt::trace(Path::kPlanOctaves);
    loop_over_slots<kItems>(team_, [&](Slot slot) { bins_.set(slot, prefix_in(slot)); });
    team_.sync();
    return true;
  }

  // Given the prefix in each lane's first slot: whether some of those keys differ behind one prefix. That is all but
  // unseen in keys that prefixes tell apart, and likely in others. A hash stands for the key.
  template <int kPartners>
  SEGSORT_DEVICE bool looks_blind(u32 prefix) const {
    const Slot first{team_.lane, 0};
    u32 hash = 0;
#pragma unroll
    for (const u32 part : simt::bit_cast<Registers<RadixKey>>(key_in(first)).at) hash = (hash + part) * 0x9e3779b1U;
    const u32 word =
        bins_.steps.nulls().has_key(first) ? prefix << Bins::kOriginBits | hash >> (32 - Bins::kOriginBits) : ~0U;
    u32 nearest = ~0U;
#pragma unroll
    for (int mask = 1; mask <= kPartners; ++mask) nearest = lesser(nearest, (word ^ simt::shuffle_xor(word, mask)) - 1);
    return simt::ballot(nearest < Bins::kOriginMask && word < Bins::kNoKey) != 0;
  }

  // For when too many prefixes tie. Takes the tile's words in any order within their bins, and leaves them sorted.
  SEGSORT_DEVICE void sort_whole_keys() const {
    simt::trace(Path::kPlanWholeKeys);
    const int first = team_.lane * kItems;
    Words words = Words::load(bins_.row());
    Row<Choose<Job::kItemsAreRadixKeys, RadixKey, WideWord<RadixKey>>, kItems, 1> wide;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const RadixKey key =
          bins_.is_key(words[i], i) ? bins_.steps.radix_key_in(words[i] & Bins::kOriginMask) : Encoding::kGreatest;
      if constexpr (Job::kItemsAreRadixKeys) {
        wide[i] = key;
      } else {
        wide[i] = {words[i], simt::bit_cast<Registers<RadixKey>>(key)};
      }
    }
    bitonic_sort<Unrolled::kNo>(wide, team_.lane, bins_.io.layout.lanes, bins_.io.layout.most_lanes);
    team_.sync();
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if constexpr (Job::kItemsAreRadixKeys) {
        bins_.io.tile.keys[first + i] = bins_.steps.encoding().decode(wide[i]);
        words[i] = first + i;
      } else {
        words[i] = wide[i].word;
      }
    }
    words.store(bins_.row());
    team_.sync();
  }

  const Bins& bins_;
  const Team& team_;
  Bounds<RadixKey> bounds_;
};

}  // namespace segsort::plan
