// The ways in which a warp sorts the bins of its tile. With radix keys, that is by a bitonic network.
#pragma once

#include "block/fields.cuh"
#include "block/settle_ties.cuh"
#include "order/octaves.cuh"
#include "order/prefix.cuh"
#include "tile/comparison_sort.cuh"
#include "tile/word_sort.cuh"
#include "warp/bitonic.cuh"
#include "warp/select.cuh"

namespace segsort::plan {

// For bare keys of up to 32 bits, whose radix keys are the words. Nulls stay in registers meanwhile.
template <class Order, class Io>
SEGSORT_DEVICE void sort_bins_by_key_words(const Order& order, const Io& io) {
  using Encoding = typename Order::Encoding;
  constexpr int kItems = Io::kItems;
  const auto& tile = io.tile;
  const auto cells = order.load(tile.team, io.layout, io.source.keys());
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
  if (io.writes_only_wanted()) return io.write_wanted(nulls.count(), 0, key_for);
  nulls.insert(tile.words, unsorted);
  io.write_keys_as(key_for);
}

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

// The ways to tell keys apart, in the order in which they are tried.
enum Way { kLeadingBits, kFields, kOctaves, kWholeKeys };

// For all other items with radix keys.
template <class Job, class Io>
class SortBinsByPrefixes {
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  static constexpr PlanPolicy kPolicy = Job::kPolicy.plan;
  static constexpr int kItems = Io::kItems;
  using Words = Row<u32, kItems>;

  static constexpr int kOriginBits = 8;
  static constexpr u32 kOriginMask = (1U << kOriginBits) - 1;
  static_assert(kWarpSize * kItems <= 1 << kOriginBits);

  // Nulls and empty slots take a prefix that puts them last in their bin.
  static constexpr u32 kNoKey = ~kOriginMask;

  static constexpr int kPrefixBits = prefix_bits<typename Order::Nulls>(kOriginBits);
  static constexpr bool kAlwaysExact = Encoding::kBits <= kPrefixBits;

  // The leading bits of a float are its octave already.
  static constexpr bool kTriesCodes = !kAlwaysExact && !Encoding::kIsFloat;

 public:
  SEGSORT_DEVICE SortBinsByPrefixes(const Job& job, const Io& io)
      : io_(io), team_(io.tile.team), steps_(job.order(), io) {}

  // Keys that defeat a way tend to do so in tile after tile. So the slower ways are tried from `way` on, which becomes
  // the one that has served.
  SEGSORT_DEVICE void run(int& way) {
    const auto scalars = steps_.load();
    const Bounds<RadixKey> bounds = kAlwaysExact ? Bounds<RadixKey>{0, Encoding::kGreatest} : steps_.bounds_of(scalars);
    const BitPrefix<Encoding> prefix(bounds, kPrefixBits);
    for_each_slot<kItems>(team_, [&](Slot slot) { set_word(slot, prefix(scalars[slot.item])); });
    team_.sync();

    if constexpr (Job::Window::kMayDrop) {
      if (pick(prefix.exact())) return write();
      team_.sync();  // it has read the words
    }
    bool exact = kAlwaysExact || prefix.exact();
    bool has_words = exact || (way == kLeadingBits && !looks_blind<kPolicy.blind_test_partners>(prefix(scalars[0])));
#pragma unroll 1
    for (int next = greater<int>(way, kFields); !has_words || !sort_words(exact); next = way + 1) {
      way = kTriesCodes && io_.layout.most_lanes >= kPolicy.fewest_lanes_for_codes ? next : kWholeKeys;
      if (way == kWholeKeys) {
        sort_whole_keys();
        break;
      }
      if constexpr (kTriesCodes)
        has_words = way == kFields ? set_words_by_fields(bounds, exact) : set_words_by_octaves(bounds);
    }
    if constexpr (!kTriesCodes) way = kLeadingBits;  // whole keys cost more than a first way that fails now and then
    write();
  }

 private:
  SEGSORT_DEVICE u32* row() const { return io_.tile.words + team_.lane * kItems; }
  SEGSORT_DEVICE RadixKey key_in(Slot slot) const { return Encoding::encode(steps_.scalar_in(slot)); }

  SEGSORT_DEVICE void set_word(Slot slot, u32 prefix) const {
    io_.tile.words[slot] = ((steps_.nulls().has_key(slot) ? prefix : ~0U) << kOriginBits) + slot;
  }

  // Returns false if too many prefixes tie. The words are then in any order within their bins.
  SEGSORT_DEVICE bool sort_words(bool exact) const {
    Words words = Words::load(row());
    bitonic_sort<Unrolled::kYes>(words, team_.lane, io_.layout.lanes, io_.layout.most_lanes);
    words.store(row());
    team_.sync();
    return exact || settle_ties<kPolicy.ties, kItems>(team_, io_.tile.words, steps_.nulls().keys().end, kOriginMask,
                                                      [&](u32 slot) { return steps_.radix_key_in(slot); }) >= 0;
  }

  // Each row gives one, so that every bin has its own.
  SEGSORT_DEVICE RadixKey sample(RadixKey any_key) const {
    const int first = team_.lane * kItems;
    const bool has_key = first < io_.layout.sequence(team_).end && !steps_.nulls().is_null(0);
    return has_key ? steps_.radix_key_in(first) : any_key;
  }

  // For packed numbers, and for outliers and tails. Each returns false, and changes nothing, if it looks hopeless.
  SEGSORT_DEVICE bool set_words_by_fields(Bounds<RadixKey> bounds, bool& exact) const {
    const auto key_in_slot = [&](Slot slot) { return key_in(slot); };
    const auto fields = Fields<RadixKey>::template find<kItems>(team_, steps_.nulls(), sample(bounds.low), key_in_slot);
    if (!fields.are_packed()) return false;
    Words codes;
    fields.join(team_, codes, key_in_slot);
    exact = simt::ballot(fields.width() > kPrefixBits) == 0;
    for_each_slot<kItems>(team_, [&](Slot slot) { set_word(slot, codes[slot.item] >> (32 - kPrefixBits)); });
    team_.sync();
    return true;
  }

  SEGSORT_DEVICE bool set_words_by_octaves(Bounds<RadixKey> bounds) const {
    const Octaves<Encoding> octaves(sample(bounds.low), bounds, kWarpSize * kItems);
    const auto prefix_in = [&](Slot slot) { return octaves(steps_.scalar_in(slot), slot) >> (32 - kPrefixBits); };
    if (looks_blind<kPolicy.blind_test_partners_of_codes>(prefix_in({team_.lane, 0}))) return false;
    simt::trace(Path::kPlanOctaves);
    loop_over_slots<kItems>(team_, [&](Slot slot) { set_word(slot, prefix_in(slot)); });
    team_.sync();
    return true;
  }

  SEGSORT_DEVICE void write() const {
    steps_.complete_origins();
    steps_.write_by_origins(kOriginMask);
  }

  // Given the prefix in each lane's first slot: whether some of those keys differ behind one prefix. That is all but
  // unseen in keys that prefixes tell apart, and likely in others. A hash stands for the key.
  template <int kPartners>
  SEGSORT_DEVICE bool looks_blind(u32 prefix) const {
    const Slot first{team_.lane, 0};
    u32 hash = 0;
#pragma unroll
    for (const u32 part : simt::bit_cast<Registers<RadixKey>>(key_in(first)).at) hash = (hash + part) * 0x9e3779b1U;
    const u32 word = steps_.nulls().has_key(first) ? prefix << kOriginBits | hash >> (32 - kOriginBits) : ~0U;
    u32 nearest = ~0U;
#pragma unroll
    for (int mask = 1; mask <= kPartners; ++mask) nearest = lesser(nearest, (word ^ simt::shuffle_xor(word, mask)) - 1);
    return simt::ballot(nearest < kOriginMask && word < kNoKey) != 0;
  }

  // For top-k with a small k: puts only the kept words in their places. Returns false, and changes nothing, if more are
  // kept than picking is good for, or if prefixes do not tell the picks from each other and from the next word.
  SEGSORT_DEVICE bool pick(bool exact) const {
    constexpr int kMost = kPolicy.most_picks;
    const int kept = int(warp_max(u32(io_.layout.destination(team_).kept)));
    if (kept > kMost) return false;
    const auto least = least_words<kMost + 1>(Words::load(row()), kept + 1, io_.layout.lanes, io_.layout.most_lanes);
    const Sequence bin = io_.layout.sequence(team_);
    const int length = team_.lane * kItems == bin.begin ? bin.end - bin.begin : 0;
    bool ties = false;
#pragma unroll
    for (int i = 0; i < kMost; ++i)
      ties = ties || (i < kept && i + 1 < length && (least[i] ^ least[i + 1]) <= kOriginMask &&
                      (!Order::Nulls::kExist || least[i] < kNoKey));
    if (!exact && simt::ballot(ties) != 0) return false;
    simt::trace(Path::kPlanPicks);
#pragma unroll
    for (int i = 0; i < kMost; ++i) row()[i] = least[i];
    team_.sync();
    return true;
  }

  // For when too many prefixes tie. Takes the tile's words in any order within their bins, and leaves them sorted.
  SEGSORT_DEVICE void sort_whole_keys() const {
    simt::trace(Path::kPlanWholeKeys);
    const int first = team_.lane * kItems;
    const int held = io_.layout.sequence(team_).end - first;
    Words words = Words::load(row());
    Row<Choose<Job::kItemsAreRadixKeys, RadixKey, WideWord<RadixKey>>, kItems, 1> wide;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const bool is_key = Order::Nulls::kExist ? words[i] < kNoKey : i < held;
      const RadixKey key = is_key ? steps_.radix_key_in(words[i] & kOriginMask) : Encoding::kGreatest;
      if constexpr (Job::kItemsAreRadixKeys) {
        wide[i] = key;
      } else {
        wide[i] = {words[i], simt::bit_cast<Registers<RadixKey>>(key)};
      }
    }
    bitonic_sort<Unrolled::kNo>(wide, team_.lane, io_.layout.lanes, io_.layout.most_lanes);
    team_.sync();
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if constexpr (Job::kItemsAreRadixKeys) {
        io_.tile.keys[first + i] = Encoding::decode(wide[i]);
        words[i] = first + i;
      } else {
        words[i] = wide[i].word;
      }
    }
    words.store(row());
    team_.sync();
  }

  const Io& io_;
  const Team& team_;
  WordSort<Order, Io> steps_;
};

template <class Job, class Io>
SEGSORT_DEVICE void sort_bins(const Job& job, const Io& io, int& way) {
  if constexpr (!Job::Order::kHasRadixKeys) {
    ComparisonSort sort(job, io);
    sort.sort();
    sort.write();
  } else if constexpr (Job::kTraits.keys_are_words()) {
    sort_bins_by_key_words(job.order(), io);
  } else {
    SortBinsByPrefixes(job, io).run(way);
  }
}

}  // namespace segsort::plan
