// Sorts a piece of bare keys of up to 32 bits, whose radix keys are the words.
#pragma once

#include "passes/pieces/buckets.cuh"
#include "tile/word_sort.cuh"
#include "warp/bitonic.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class SortByKeyWords {
  using Order = typename Job::Order;
  using Words = typename EvenBuckets<Job>::Words;
  static constexpr int kItems = Io::kItems;

 public:
  SEGSORT_DEVICE SortByKeyWords(const Job& job, const Io& io) : io_(io), tile_(io.tile), steps_(job.order(), io) {}

  template <class Record>
  SEGSORT_DEVICE bool sort(Record record) {
    const auto scalars = steps_.load();
    const EvenBuckets<Job> buckets(tile_.team, tile_.words);
    const Bounds<u32> bounds = steps_.bounds_of(scalars);
    record().keep(bounds);
    bool done = true;
    if (bounds.low >= bounds.high) {
      for_each_slot<kItems>(tile_.team, [&](int slot) { tile_.words[slot] = bounds.low; });
      if constexpr (Order::Nulls::kExist) tile_.team.sync();
    } else {
      done = deal(scalars, buckets, bounds, record().even.worth_trying());
    }
    record().even.note(done);
    return done;
  }

  template <class Record>
  SEGSORT_DEVICE void sort_crowded(Record record) const {
    const bool done = tile_.team.warps >= Job::kPolicy.pieces.fewest_warps_to_sample_words &&
                      record().sampled.worth_trying() && deal_by_sample(record().bounds);
    record().sampled.note(done);
    if (!done) merge_words();
  }

  template <class Record>
  SEGSORT_DEVICE void write(Record /*record*/) const {
    steps_.write_words_as_keys();
  }

 private:
  // Leaves the radix keys at the front of the tile's words, and none less after them. Returns whether they are in
  // order.
  template <class Scalars>
  SEGSORT_DEVICE bool deal(const Scalars& scalars, const EvenBuckets<Job>& buckets, Bounds<u32> bounds,
                           bool tries) const {
    const auto& nulls = steps_.nulls();
    Words words;
    for_each_slot<kItems>(tile_.team, [&](Slot slot) {
      words[slot.item] =
          !Order::Nulls::kExist || nulls.has_key(slot) ? Order::Encoding::encode(scalars[slot.item]) : ~0U;
    });
    if (tries) return sort_words(buckets, words, EvenScale{bounds}, nulls.occupancy());
    for_each_slot<kItems>(tile_.team, [&](Slot slot) { tile_.words[slot] = words[slot.item]; });
    tile_.team.sync();
    if constexpr (Order::Nulls::kExist) {
      nulls.remove_from(tile_.words);
      for (int slot = nulls.keys().end + tile_.team.thread(); slot < io_.layout.length; slot += tile_.team.threads())
        tile_.words[slot] = ~0U;
      tile_.team.sync();
    }
    return false;
  }

  // Takes the words as deal() leaves them.
  SEGSORT_DEVICE bool deal_by_sample(Bounds<u32> bounds) const {
    const KeysInFirstSlots occupancy{steps_.nulls().keys().end};
    const auto scale = PieceScale<Job>::of(
        tile_.team, bounds, occupancy.keys,
        [&](u32 fraction) { return tile_.words[simt::multiply_high(fraction, occupancy.keys)]; },
        [&](Slot slot) { return occupancy.has_key(slot) ? tile_.words[slot] : bounds.low; });
    auto words = take_words<Words>(tile_);
    const SampledBuckets<Job> buckets(tile_.team, tile_.words);
    tile_.team.sync();
    return sort_words(buckets, words, scale, occupancy);
  }

  SEGSORT_DEVICE bool sort_words(const auto& buckets, Words& words, const auto& scale, const auto& occupancy) const {
    const auto padded_already = [](u32 word) { return word; };
    return buckets.sort(words, scale, occupancy, wanted_words<Job>(io_, steps_.nulls().count()), padded_already) > 0;
  }

  // Within a warp, shuffles are cheaper than merges.
  SEGSORT_DEVICE void merge_words() const {
    simt::trace("pieces: merge sort");
    u32* row = tile_.words + tile_.team.thread() * kItems;
    Words words = Words::load(row);
    bitonic_sort<Unrolled::kNo>(words, tile_.team.lane, kWarpSize, kWarpSize);
    words.store(row);
    tile_.team.sync();
    const Sequence all = io_.layout.sequence(tile_.team);
    MergeSort<Job::kPolicy.merge_sort, kItems, Ties::kFree, u32>(tile_.team, tile_.words, nullptr, all)
        .merge_rows(2 * kWarpSize);
  }

  const Io& io_;
  const typename Io::Tile& tile_;
  WordSort<Order, Io> steps_;
};

}  // namespace segsort::pieces
