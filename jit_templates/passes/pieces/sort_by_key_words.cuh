// Sorts a piece of bare keys of up to 32 bits, whose radix keys are the words.
#pragma once

#include "passes/pieces/buckets.cuh"
#include "tile/word_sort.cuh"
#include "warp/bitonic.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class SortByKeyWords {
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using Words = typename Buckets<Job>::Words;
  static constexpr int kItems = Io::kItems;
  static constexpr PiecesPolicy kPolicy = Job::kPolicy.pieces;

 public:
  SEGSORT_DEVICE SortByKeyWords(const Job& job, const Io& io)
      : order_(job.order()), io_(io), tile_(io.tile), steps_(order_, io) {}

  SEGSORT_DEVICE void sort(auto record, auto after_failure) {
    const auto scalars = steps_.load();
    buckets().clear();
    const Bounds<u32> bounds = steps_.bounds_of(scalars);
    record().keep(bounds);
    if (bounds.low >= bounds.high) {
      for_each_slot<kItems>(tile_.team, [&](int slot) { tile_.words[slot] = bounds.low; });
      if constexpr (Order::Nulls::kExist) tile_.team.sync();
      return record().sorts.note(kEven);
    }
    Words words = words_of(scalars);
    const int served = first_that_serves(record().sorts.worth_trying() & low_bits(kPivots), [&](int scale) {
      if (deal(scale, words, record().bounds)) return true;
      after_failure();
      clear_buckets<Job>(tile_);
      return false;
    });
    if (served != kNoScale) return record().sorts.note(served);

    after_failure();
    put_in_front(read_again(), record().bounds);
    const bool done = tile_.team.warps >= kPolicy.fewest_warps_for_pivots &&
                      (record().sorts.worth_trying() >> kPivots & 1) != 0 && deal_by_pivots(record().bounds);
    record().sorts.note(done ? kPivots : kNoScale);
    if (!done) merge_words();
  }

  SEGSORT_DEVICE void write(auto /*record*/) const { steps_.write_words_as_keys(); }

 private:
  SEGSORT_DEVICE Buckets<Job> buckets() const { return {tile_.team, tile_.words}; }

  SEGSORT_DEVICE Words words_of(const auto& scalars) const {
    Words words;
    for_each_slot<kItems>(tile_.team, [&](Slot slot) {
      words[slot.item] =
          !Order::Nulls::kExist || steps_.nulls().has_key(slot) ? Encoding::encode(scalars[slot.item]) : ~0U;
    });
    return words;
  }

  // The tile need not have room for the keys beside their words, but they are still in the cache.
  SEGSORT_DEVICE Words read_again() const { return words_of(order_.load(tile_.team, io_.layout, io_.source.keys())); }

  // On one of the first two scales. Returns whether the words are then in order at the front of the tile.
  SEGSORT_DEVICE bool deal(int scale, Words& words, Bounds<u32> bounds) const {
    const GivenScale<kItems> given = scale == kEven ? evenly(words, bounds) : by_octaves(words, bounds);
    return sort_words(words, given, steps_.nulls().occupancy(), kPolicy.rounds_for_copies);
  }

  static SEGSORT_DEVICE GivenScale<kItems> evenly(Words words, Bounds<u32> bounds) {
#pragma unroll
    for (u32& word : words.at) word -= bounds.low;
    return {words, bounds.high - bounds.low};
  }

  // Registers cannot keep the words beside a failed scale, or beside the codes, so they are read before and after. A
  // null among the samples can only make it slower.
  SEGSORT_DEVICE GivenScale<kItems> by_octaves(Words& words, Bounds<u32> bounds) const {
    words = read_again();
    const u32 sample =
        order_.radix_key_at(io_.source.keys(), io_.layout.some_index(sample_of_lane(io_.layout.length), 0));
    const Octaves<Encoding> code_of(sample, bounds, tile_.team.threads() * kItems);
    for_each_slot<kItems>(tile_.team,
                          [&](Slot slot) { words[slot.item] = code_of(Encoding::decode(words[slot.item]), slot); });
    const auto scale =
        equalize<Octaves<Encoding>::kOctaveBits>(tile_.team, tile_.words, steps_.nulls().keys().end, words);
    words = read_again();
    return scale;
  }

  // Leaves the radix keys at the front of the tile's words, and none less after them. Pivots need them within the
  // bounds, though a segment that overlaps this one may have changed them since those were found.
  SEGSORT_DEVICE void put_in_front(const Words& words, Bounds<u32> bounds) const {
    for_each_slot<kItems>(tile_.team,
                          [&](Slot slot) { tile_.words[slot] = clamp(words[slot.item], bounds.low, bounds.high); });
    tile_.team.sync();
    if constexpr (Order::Nulls::kExist) {
      const auto& nulls = steps_.nulls();
      nulls.remove_from(tile_.words);
      for (int slot = nulls.keys().end + tile_.team.thread(); slot < io_.layout.length; slot += tile_.team.threads())
        tile_.words[slot] = bounds.high;
      tile_.team.sync();
    }
  }

  // Takes the words as put_in_front() leaves them, and leaves them so.
  SEGSORT_DEVICE bool deal_by_pivots(Bounds<u32> bounds) const {
    const KeysInFirstSlots occupancy{steps_.nulls().keys().end};
    const auto scale = PieceScale<Job>::of(
        tile_.team, bounds, occupancy.keys,
        [&](u32 fraction) { return tile_.words[simt::multiply_high(fraction, occupancy.keys)]; },
        [&](Slot slot) { return occupancy.has_key(slot) ? tile_.words[slot] : bounds.low; });
    auto words = take_words<Words>(tile_);
    clear_buckets<Job>(tile_);
    return sort_words(words, scale, occupancy, kPolicy.rounds_if_crowded);
  }

  SEGSORT_DEVICE bool sort_words(Words& words, const auto& scale, const auto& occupancy, int rounds_if_crowded) const {
    const auto padded_already = [](bool /*has_no_key*/, u32& /*word*/) {};
    const auto wanted = wanted_words<Job>(io_, steps_.nulls().count());
    return buckets().sort(words, scale, occupancy, wanted, padded_already, rounds_if_crowded) > 0;
  }

  // Within a warp, shuffles are cheaper than merges.
  SEGSORT_DEVICE void merge_words() const {
    simt::trace(Path::kPiecesMergeSort);
    u32* row = tile_.words + tile_.team.thread() * kItems;
    Words words = Words::load(row);
    bitonic_sort<Unrolled::kNo>(words, tile_.team.lane, kWarpSize, kWarpSize);
    words.store(row);
    tile_.team.sync();
    const Sequence all = io_.layout.sequence(tile_.team);
    MergeSort<Job::kPolicy.merge_sort, kItems, Ties::kFree, u32>(tile_.team, tile_.words, nullptr, all)
        .merge_rows(2 * kWarpSize);
  }

  Order order_;
  const Io& io_;
  const typename Io::Tile& tile_;
  WordSort<Order, Io> steps_;
};

}  // namespace segsort::pieces
