// A few ranks of a whole segment on chip, with no sort. The keys are spread until the buckets that have those ranks
// have few keys. These are listed, and each is ranked by comparing it with the rest.
#pragma once

#include "tile/spreader.cuh"
#include "tile/tile_keys.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class PieceSelect {
  using Order = typename Job::Order;
  using RadixKey = typename Order::RadixKey;
  using Keys = PrefixedKeys<Order, Io>;
  static constexpr PiecesPolicy kPolicy = Job::kPolicy.pieces;
  static constexpr int kItems = Io::kItems;
  static constexpr int kCounters = kPolicy.counters_to_select;

  using Counts = CountedRow<kCounters>;

  struct Candidate {
    Registers<RadixKey> key;
    u32 where;  // above its slot, the keys of unwanted buckets that come before it
  };
  static_assert(sizeof(Candidate) <= (kItems - kCounters) * sizeof(u32));

 public:
  // `io` must be sparse, so that it fetches no values.
  SEGSORT_DEVICE PieceSelect(const Job& job, const Io& io)
      : window_(job.window()), io_(io), team_(io.tile.team), steps_(job.order(), io) {}

  // Returns whether it has written the wanted items. If not, the tile is free again. record() is as for a sort, and
  // when_loaded() is called once the keys are there.
  SEGSORT_DEVICE bool run(auto record, auto when_loaded) {
    const u32 worth = record().selections.worth_trying();
    const int served = worth != 0 ? load_and_select(worth, record, when_loaded) : -1;
    record().selections.note(served < 0 ? kNoStep : lesser<int>(served, kZoom));
    if (served < 0) team_.sync();
    return served >= 0;
  }

 private:
  // The counter of a wanted bucket has a mark, above the keys that are skipped, above its place in the list.
  static constexpr int kSkippedShift = 16;
  static constexpr u32 kWanted = 1U << 31;

  SEGSORT_DEVICE int load_and_select(u32 worth, auto record, auto when_loaded) {
    const auto scalars = steps_.load();
    Keys keys(steps_, io_);
    Spreader<kPolicy.spread, kCounters, Keys> spread(keys, team_, io_.tile.words);
    histogram().clear();
    const Bounds<RadixKey> bounds = steps_.bounds_of(scalars);
    when_loaded();
    record().keep(bounds);
    last_is_greatest_ = bounds.high == Order::Encoding::kGreatest;
    const int served = spread.run(
        scalars, [&] { return record().bounds; }, bounds.low < bounds.high ? worth : 0,
        [&](const Counts& own, int /*step*/) { return has_few(own); });
    if (served >= 0) select(spread.buckets);
    return served == kEven && listed_ > kPolicy.quick_candidates ? kOctaves : served;
  }

  SEGSORT_DEVICE auto ranks_of(int run) const {
    return window_.on_chip(run, steps_.nulls().keys().end, last_is_greatest_);
  }

  SEGSORT_DEVICE Histogram<kCounters> histogram() const { return {team_, io_.tile.words}; }
  SEGSORT_DEVICE Candidate* list() const { return reinterpret_cast<Candidate*>(io_.tile.words + histogram().size()); }

  // If so, it marks the wanted buckets. It ends with a barrier.
  SEGSORT_DEVICE bool has_few(const Counts& own) {
    const u32 wanted = wanted_in_row(own);
    u32 in_wanted = 0;
#pragma unroll
    for (int i = 0; i < kCounters; ++i) simt::add_if(simt::has_bit(wanted, i), in_wanted, own[i]);
    constexpr u32 kLast = 1 << 16;
    const u32 first = team_.thread() * kCounters;
    wanted_buckets_ = team_.combine(wanted != 0 ? Bounds<u32>{first + lowest_bit(wanted), first + bit_width(wanted)}
                                                : Bounds<u32>{kLast, 0});
    const Sums<u32> listed = team_.sums(in_wanted);
    listed_ = simt::uniform(int(listed.total));
    const bool are_few = listed_ <= lesser(kPolicy.most_candidates, team_.threads());
    if (!are_few) {
      histogram().turn_into_starts(own);
    } else if (wanted != 0) {
      u32 place = listed.before;
      histogram().rewrite(own, [&](int i, u32 start, u32 count) {
        if (!simt::has_bit(wanted, i)) return 0U;
        place += count;
        return kWanted | (start - (place - count)) << kSkippedShift | (place - count);
      });
    }
    team_.sync();
    return are_few;
  }

  // For a whole warp: a bit for each of this thread's buckets that has a wanted rank. Each lane works out one run.
  SEGSORT_DEVICE u32 wanted_in_row(const Counts& own) const {
    const auto own_run = ranks_of(lesser(team_.lane, window_.count() - 1));
    u32 wanted = 0;
#pragma unroll 1
    for (int run = 0; run < window_.count(); ++run) {
      const int low = broadcast(int(own_run.low), run) - int(own.before);
      const int high = broadcast(int(own_run.high), run) - int(own.before);
      if (low >= int(own.items) || high < 0) continue;
      int begin = 0;
#pragma unroll
      for (int i = 0; i < kCounters; begin += int(own[i++]))
        wanted |= low < begin + int(own[i]) && begin <= high ? 1U << i : 0;
    }
    return wanted;
  }

  SEGSORT_DEVICE void select(const Row<u32, kItems>& buckets) const {
    simt::trace(Path::kPiecesSelected);
    const u32 low = bucket_at(io_.tile.words, wanted_buckets_.low);
    const u32 high = bucket_at(io_.tile.words, wanted_buckets_.high);
    for_each_slot<kItems>(team_, [&](Slot slot) {
      if (buckets[slot.item] - low >= high - low) return;
      const u32 place = simt::atomic_add(counter_of(buckets[slot.item]), 1U);
      if (place >= kWanted) list()[u16(place)].where = (place - kWanted) >> kSkippedShift << kSkippedShift | slot;
    });
    team_.sync();
    const bool has_one = team_.thread() < listed_;
    Candidate& mine = list()[team_.thread()];
    if (has_one) mine.key = simt::bit_cast<Registers<RadixKey>>(steps_.radix_key_in(u16(mine.where)));
    team_.sync();
    const int rank = has_one ? rank_of(mine) : -1;
    if constexpr (Job::kTraits.interpolates_on_chip()) {
      write_between(has_one ? u16(mine.where) : 0, rank);
    } else if (has_one) {
      write(u16(mine.where), rank);
    }
  }

  SEGSORT_DEVICE int rank_of(Candidate mine) const {
    const auto key = simt::bit_cast<RadixKey>(mine.key);
    const int slot = u16(mine.where);
    int rank = int(mine.where >> kSkippedShift);
    for (int i = 0; i < listed_; ++i) {
      const auto other = simt::bit_cast<RadixKey>(list()[i].key);
      rank += other < key || (other == key && u16(list()[i].where) < slot) ? 1 : 0;
    }
    return rank;
  }

  SEGSORT_DEVICE void write(int slot, int rank) const {
    const i64 first_place = window_.first_place_of(io_.layout.to.segment);
#pragma unroll 1
    for (int run = 0; run < window_.count(); ++run) {
      int place = -1;
      window_.for_places_of(run, ranks_of(run), [&](int its, int at) { place = at == rank ? its : place; });
      if (place >= 0) move_items(io_.source, io_.sink, io_.layout, {{true, slot, first_place + place}});
    }
  }

  // The neighbours of each quantile tell their slots, where the counters were.
  SEGSORT_DEVICE void write_between(int slot, int rank) const {
    u32* const slots = io_.tile.words;
#pragma unroll 1
    for (int run = 0; run < window_.count() && rank >= 0; ++run) {
      const auto ranks = ranks_of(run);
      if (ranks.low == rank) slots[2 * run] = slot;
      if (ranks.high == rank) slots[2 * run + 1] = slot;
    }
    team_.sync();
    if (const int run = team_.thread(); run < window_.count()) {
      Between<Job>{{io_.sink.args}}.write(io_.layout.to.segment * window_.count() + run, io_.tile.keys[slots[2 * run]],
                                          io_.tile.keys[slots[2 * run + 1]], ranks_of(run).weight);
    }
  }

  typename Job::Window window_;
  const Io& io_;
  const Team& team_;
  WordSort<Order, Io> steps_;
  Bounds<u32> wanted_buckets_{};  // the first, and one past the last
  int listed_ = 0;
  bool last_is_greatest_ = false;
};

// Returns whether that has served.
template <class Job, class Io>
SEGSORT_DEVICE bool select_from_piece(const Job& job, const Io& io, auto record, auto when_loaded) {
  if constexpr (Job::Window::kMaySkip && Job::Order::kHasRadixKeys) {
    const Io sparse{io.tile, io.layout, io.source, io.sink, true};
    return io.has_whole_segments() && PieceSelect<Job, Io>(job, sparse).run(record, when_loaded);
  }
  return false;
}

}  // namespace segsort::pieces
