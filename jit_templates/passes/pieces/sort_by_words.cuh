// Sorts a piece by radix keys: they are spread over buckets, and sorted as 32-bit words. If a word has only a prefix of
// its key, those that tie are then settled. Keys that defeat this take a merge sort.
#pragma once

#include "block/bucket_sort.cuh"
#include "block/mend.cuh"
#include "block/settle_ties.cuh"
#include "tile/spreader.cuh"
#include "tile/tile_keys.cuh"
#include "tile/twins.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class SortByWords {
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  static constexpr PiecesPolicy kPolicy = Job::kPolicy.pieces;
  static constexpr int kItems = Io::kItems;
  static constexpr bool kHasOrigins = !Job::kPiecesAreWords;
  static constexpr bool kHasWholeKeys = !kHasOrigins || Encoding::kBits <= 16;

  using Keys =
      Choose<!kHasOrigins, BareKeys<Order, Io>, Choose<kHasWholeKeys, NarrowKeys<Order, Io>, PrefixedKeys<Order, Io>>>;
  using Spread = Spreader<kPolicy.spread, kItems, Keys>;
  using Buckets = BucketSort<kPolicy.buckets, Job::kPolicy.merge_sort, kItems>;

 public:
  SEGSORT_DEVICE SortByWords(const Job& job, const Io& io) : io_(io), tile_(io.tile), steps_(job.order(), io) {}

  SEGSORT_DEVICE void sort(auto record, auto work_out_again) {
    const auto scalars = steps_.template load<kHasOrigins>();
    Keys keys(steps_, io_);
    Spread spread(keys, tile_.team, tile_.words);
    spread.histogram().clear();
    const Bounds<RadixKey> bounds = steps_.bounds_of(scalars);
    twins_.set_aside(steps_.encoding(), io_, scalars, bounds);
    if (bounds.low >= bounds.high) return keep_order(bounds.low);
    keys.take(scalars);
    record().keep(bounds);

    const u32 worth = record().sorts.worth_trying() & low_bits(first_step_to_skip());
    Outcome outcome{.keys_in_order = keys.count()};
    const int served = spread.run(
        scalars, [&] { return record().bounds; }, worth,
        [&](const CountedRow<kItems>& own, int step) { return deal(keys, spread, own, step, outcome); });
    const bool is_sorted = finish(keys, spread, served >= 0, outcome);
    if (outcome.was_quick(tile_.team.warps + (served == kEven ? kPolicy.grace_of_even_scale : 0))) {
      record().sorts.note_success(worth, served);
    } else {
      record().sorts.note(served < 0 ? kNoStep : served + 1);
    }
    if (is_sorted) [[likely]]
      return;

    simt::trace(Path::kPiecesMergeSort);
    if constexpr (!kHasWholeKeys) {
      work_out_again();
      merge_radix_keys(keys);
      work_out_again();
      if (!Job::kItemsAreRadixKeys && io_.sink.takes_keys() && !io_.sparse) io_.fetch_keys();
    }
  }

  SEGSORT_DEVICE void write() const {
    if constexpr (!kHasOrigins) return twins_.write(steps_, io_);
    const u32 origin_mask = low_bits(steps_.origin_bits());
    steps_.complete_origins();
    if (io_.sparse) return io_.gather([&](int slot) { return io_.origin(slot, origin_mask); });
    steps_.write_by_origins(origin_mask);
  }

 private:
  // Rounds of -1 have not been enough.
  struct Outcome {
    int keys_in_order;
    int bucket_rounds = -1;
    int tie_rounds = 0;

    // The fewer the warps, the sooner the merge sort wins.
    SEGSORT_DEVICE bool was_quick(int warps) const {
      const u32 most = 1 + warps;
      return u32(bucket_rounds) < lesser(most, kPolicy.quick_bucket_rounds) &&
             u32(tie_rounds) < lesser(most + 1, kPolicy.quick_tie_rounds);
    }
  };

  SEGSORT_DEVICE Buckets buckets() const { return {tile_.team, tile_.words}; }

  // A small team's merge sort is as quick as the later steps of spreading.
  SEGSORT_DEVICE int first_step_to_skip() const {
    if (!kHasOrigins && tile_.team.warps == 1) return kOctaves;
    return tile_.team.warps < kPolicy.fewest_warps_to_zoom ? kZoom : kNoStep;
  }

  SEGSORT_DEVICE int most_different() const {
    return lesser(kHasOrigins ? kPolicy.most_different : kPolicy.most_different_words,
                  kPolicy.most_different_per_warp * tile_.team.warps);
  }

  // For keys that are all equal.
  SEGSORT_DEVICE void keep_order(RadixKey key) const {
    for_each_slot<kItems>(tile_.team, [&](int slot) { tile_.words[slot] = kHasOrigins ? slot : u32(key); });
    if constexpr (Order::Nulls::kExist) tile_.team.sync();
    if constexpr (kHasOrigins) steps_.nulls().remove_from(tile_.words);
  }

  // Sorts the words by their buckets, unless the keys are better spread again. It ends with a barrier.
  SEGSORT_DEVICE bool deal(const Keys& keys, Spread& spread, const CountedRow<kItems>& own, int step,
                           Outcome& outcome) const {
    const Team& team = tile_.team;
    const int rows = wanted_rows(own);
    const int wanted = Job::Window::kMayDrop ? lesser(rows * kItems, keys.count()) : keys.count();
    const u32 fullest = team.thread() * kItems < wanted ? own.fullest : 0;
    spread.histogram().turn_into_starts(own);

    const bool in_turn = kHasOrigins && team.any(fullest > kPolicy.most_in_any_order);
    const bool is_strict = kHasOrigins && step == kEven && team.warps > kPolicy.many_warps;
    const int tolerated = is_strict ? kPolicy.most_different_in_many_warps : most_different();
    const int crowds = kHasOrigins && !in_turn ? 0 : team.count(int(fullest) > tolerated);
    if (crowds > 0) [[unlikely]] {
      const bool are_few = step == kEven && crowds <= kPolicy.few_crowds;
      if (are_few && team.any(int(fullest) > kPolicy.large_crowd * most_different())) return false;
      if (spread.crowds().are_mixed(spread.buckets, wanted, tolerated)) return false;
    }

    const auto& words = keys.words(spread.positions);
    if (Job::Window::kMayDrop && rows < team.threads() && crowds == 0) {
      outcome = {lesser(keys.count(), buckets().sort_first(words, spread.buckets, rows * kItems)), 0};
    } else {
      outcome.bucket_rounds = buckets().sort(words, spread.buckets, in_turn);
    }
    return true;
  }

  // The rows of buckets that hold the keys that a top-k keeps, and one more, since words that tie may lie in two
  // neighbouring buckets. It may hold a barrier.
  SEGSORT_DEVICE int wanted_rows(const CountedRow<kItems>& own) const {
    if (!Job::Window::kMayDrop || !io_.sparse) return tile_.team.threads();
    const int kept = io_.layout.to.kept - first_key<typename Order::Nulls>(io_.sink.args.sense, steps_.nulls().count());
    return tile_.team.count(int(own.before) < greater(kept, 1)) + 1;
  }

  // Orders what the deal has left. Returns false for a merge sort of the keys; whole words then have had theirs.
  SEGSORT_DEVICE bool finish(const Keys& keys, Spread& spread, bool is_dealt, Outcome& outcome) const {
    if (kHasWholeKeys && !is_dealt) {
      for_each_slot<kItems>(tile_.team,
                            [&](Slot slot) { tile_.words[slot] = keys.words(spread.positions)[slot.item]; });
      tile_.team.sync();
    }
    if (outcome.bucket_rounds < 0 && (kHasWholeKeys || is_dealt)) [[unlikely]]
      buckets().merge();
    if constexpr (!kHasWholeKeys) return is_dealt && (spread.is_exact || settle(outcome));
    return is_dealt;
  }

  // Puts words whose prefixes tie in order: neighbours first, and then any small groups that are left.
  SEGSORT_DEVICE bool settle(Outcome& outcome) const {
    const int end = outcome.keys_in_order;
    const int shift = steps_.origin_bits();
    const auto key_in = [&](u32 slot) { return steps_.radix_key_in(slot); };
    const auto prefix_of = [&](u32 word) { return word >> shift; };
    const auto precedes = [&](u32 a, u32 b) {
      const u32 origin = a & low_bits(shift);
      const u32 other = b & low_bits(shift);
      return key_in(origin) < key_in(other) || (key_in(origin) == key_in(other) && origin < other);
    };
    outcome.tie_rounds = settle_ties<kPolicy.ties, kItems>(tile_.team, tile_.words, end, low_bits(shift), key_in);
    return outcome.tie_rounds >= 0 ||
           mend_groups<kPolicy.mend, kItems>(tile_.team, tile_.words, end, prefix_of, precedes);
  }

  // The radix keys take the keys' place in the tile. It leaves the words that a sort of prefixes would.
  SEGSORT_DEVICE void merge_radix_keys(const Keys& keys) const {
    constexpr bool kFitsCell = sizeof(typename Order::KeyCell) == sizeof(RadixKey);
    const auto& nulls = steps_.nulls();
    auto* radix_keys = reinterpret_cast<RadixKey*>(tile_.keys);
    Stripe<RadixKey, kItems> mine;
    for_each_slot<kItems>(tile_.team,
                          [&](Slot slot) { (kFitsCell ? radix_keys[slot] : mine[slot.item]) = keys.key_in(slot); });
    if constexpr (!kFitsCell) {
      tile_.team.sync();
      for_each_slot<kItems>(tile_.team, [&](Slot slot) { radix_keys[slot] = mine[slot.item]; });
    }
    tile_.team.sync();
    nulls.remove_from(radix_keys);
    nulls.list_keys(tile_.words);
    constexpr Ties kTies = Job::kItemsAreRadixKeys ? Ties::kFree : TileNullsFor<typename Order::Nulls, Io>::kOrigins;
    MergeSort<Job::kPolicy.merge_sort, kItems, kTies, RadixKey>(tile_.team, radix_keys, tile_.words, nulls.keys())
        .sort();

    if constexpr (Job::kItemsAreRadixKeys) {
      for_each_slot<kItems>(tile_.team, [&](int slot) {
        radix_keys[slot] = steps_.encoding().decode(radix_keys[slot]);
        tile_.words[slot] = slot;
      });
    }
  }

  const Io& io_;
  const typename Io::Tile& tile_;
  WordSort<Order, Io> steps_;
  Choose<!kHasOrigins && Encoding::kSharesRadixKeys, Twins<Order, Io>, NoTwins> twins_;
};

}  // namespace segsort::pieces
