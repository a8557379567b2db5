// A few ranks of a whole segment on chip, with no sort. One histogram tells which buckets have them; those buckets' few
// keys are listed, and each is ranked by comparing it with the rest. Keys that crowd on both scales are left to a sort.
#pragma once

#include "order/prefix.cuh"
#include "passes/pieces/buckets.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class PieceSelect {
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  static constexpr int kItems = Io::kItems;

  // A tile's words hold first the buckets, then the list, and last a bucket for each thread's empty slots.
  static constexpr int kBucketsPerThread = 8;
  using Counts = Row<u32, kBucketsPerThread>;

  struct Candidate {
    Registers<RadixKey> key;
    u32 where;  // above its slot, the keys of unwanted buckets that come before it
  };
  static_assert(sizeof(Counts) + sizeof(Candidate) < kItems * sizeof(u32));

 public:
  // `io` must be sparse, so that it fetches no values.
  SEGSORT_DEVICE PieceSelect(const Job& job, const Io& io)
      : window_(job.window()), io_(io), team_(io.tile.team), steps_(job.order(), io) {}

  // Returns whether it has written the wanted items. If not, the tile is free again. record() is as for a sort, and
  // when_loaded() is called once the keys are there.
  SEGSORT_DEVICE bool run(auto record, auto when_loaded) {
    const u32 worth_trying = record().selections.worth_trying();
    const int served = worth_trying != 0 ? load_and_select(worth_trying, when_loaded) : kNoScale;
    record().selections.note(served);
    if (served == kNoScale) team_.sync();
    return served != kNoScale;
  }

 private:
  using Indices = Stripe<u32, kItems>;  // of the slots' buckets

  // After counting, a wanted bucket has its skipped keys above its place in the list.
  static constexpr int kSkippedShift = 16;
  static constexpr u32 kUnwanted = 1U << 31;

  SEGSORT_DEVICE int bucket_count() const { return kBucketsPerThread * team_.threads(); }
  SEGSORT_DEVICE u32* buckets() const { return io_.tile.words; }
  SEGSORT_DEVICE u32* own_buckets() const { return buckets() + kBucketsPerThread * team_.thread(); }
  SEGSORT_DEVICE Candidate* list() const { return reinterpret_cast<Candidate*>(buckets() + bucket_count()); }
  SEGSORT_DEVICE u32 bucket_of_empty() const { return (kItems - 1) * team_.threads() + team_.thread(); }

  SEGSORT_DEVICE int load_and_select(u32 scales, auto when_loaded) {
    const auto scalars = steps_.load();
    Counts{}.store(own_buckets());
    const Bounds<RadixKey> bounds = steps_.bounds_of(scalars);
    when_loaded();
    return first_that_serves(bounds.low < bounds.high ? scales : 0,
                             [&](int scale) { return select(scale == kEven ? evenly(bounds) : by_octaves(bounds)); });
  }

  SEGSORT_DEVICE Indices indices(auto bucket_in) const {
    Indices found;
    for_each_slot<kItems>(team_, [&](Slot slot) {
      const u32 of_key = bucket_in(slot);
      found[slot.item] = steps_.nulls().has_key(slot) ? of_key : bucket_of_empty();
    });
    return found;
  }

  SEGSORT_DEVICE Indices evenly(Bounds<RadixKey> bounds) const {
    const int bits = bit_width(bucket_count()) - 1;
    const auto by = [&](const auto& prefix) {
      return indices([&](Slot slot) { return prefix(steps_.scalar_in(slot)); });
    };
    if constexpr (Encoding::kIsFloat) {
      const ValuePrefix<Encoding> by_value(bounds, bits);
      if (simt::uniform(by_value.helps() ? 1 : 0) != 0) return by(by_value);
    }
    return by(BitPrefix<Encoding>(bounds, bits));
  }

  SEGSORT_DEVICE Indices by_octaves(Bounds<RadixKey> bounds) const {
    clear_buckets<Job>(io_.tile);
    const GivenScale<kItems> scale = octave_scale(steps_, io_.tile, bounds);
    const auto spread = u32(simt::divide_roughly(float(bucket_count() - 1) * 0x1p32F, scale.width()));
    return indices([&](Slot slot) { return simt::multiply_high(scale.position(0, slot), spread); });
  }

  SEGSORT_DEVICE bool select(const Indices& indices) const {
    buckets()[bucket_of_empty()] = kUnwanted;
#pragma unroll
    for (const u32 index : indices.at) simt::atomic_add(buckets() + index, 1U);
    team_.sync();
    const int listed = simt::uniform(mark_wanted_buckets());
    team_.sync();
    if (listed > lesser(Job::kPolicy.pieces.most_candidates, team_.threads())) return false;

    simt::trace(Path::kPiecesSelected);
    Indices places;
#pragma unroll
    for (int i = 0; i < kItems; ++i) places[i] = simt::atomic_add(buckets() + indices[i], 1U);
    for_each_slot<kItems>(team_, [&](Slot slot) {
      const u32 place = places[slot.item];
      if (place < kUnwanted) list()[u16(place)].where = place >> kSkippedShift << kSkippedShift | slot;
    });
    team_.sync();
    const bool has_one = team_.thread() < listed;
    Candidate& mine = list()[team_.thread()];
    if (has_one) mine.key = simt::bit_cast<Registers<RadixKey>>(steps_.radix_key_in(u16(mine.where)));
    team_.sync();
    if (has_one) write(mine, listed);
    return true;
  }

  // Returns how many keys those have.
  SEGSORT_DEVICE int mark_wanted_buckets() const {
    Counts counts = Counts::load(own_buckets());
    int in_row = 0;
#pragma unroll
    for (const u32 count : counts.at) in_row += int(count);
    const int first_rank = team_.exclusive_sum(in_row);

    const u32 wanted = wanted_in_row(counts, first_rank, in_row);
    int in_wanted = 0;
#pragma unroll
    for (int i = 0; i < kBucketsPerThread; ++i) simt::add_if(simt::has_bit(wanted, i), in_wanted, int(counts[i]));
    team_.sync();
    const Sums<int> listed = team_.sums(in_wanted);
    u32 place = u32(first_rank - listed.before) << kSkippedShift | u32(listed.before);
#pragma unroll
    for (int i = 0; i < kBucketsPerThread; ++i) {
      const u32 count = counts[i];
      const bool is_wanted = simt::has_bit(wanted, i);
      counts[i] = is_wanted ? place : kUnwanted;
      place += is_wanted ? count : count << kSkippedShift;
    }
    counts.store(own_buckets());
    return listed.total;
  }

  // For a whole warp: a bit for each of this thread's buckets that has a wanted rank. Each lane works out one run.
  SEGSORT_DEVICE u32 wanted_in_row(const Counts& counts, int first_rank, int in_row) const {
    const auto own = window_.run(lesser(team_.lane, window_.runs() - 1), steps_.nulls().keys().end);
    u32 wanted = 0;
#pragma unroll 1
    for (int run = 0; run < window_.runs(); ++run) {
      const int low = broadcast(int(own.low), run) - first_rank;
      const int high = broadcast(int(own.high), run) - first_rank;
      if (low >= in_row || high < 0) continue;
      int begin = 0;
#pragma unroll
      for (int i = 0; i < kBucketsPerThread; begin += int(counts[i++]))
        wanted |= low < begin + int(counts[i]) && begin <= high ? 1U << i : 0;
    }
    return wanted;
  }

  SEGSORT_DEVICE void write(Candidate mine, int listed) const {
    const auto key = simt::bit_cast<RadixKey>(mine.key);
    const int slot = u16(mine.where);
    int rank = int(mine.where >> kSkippedShift);
    for (int i = 0; i < listed; ++i) {
      const auto other = simt::bit_cast<RadixKey>(list()[i].key);
      rank += other < key || (other == key && u16(list()[i].where) < slot) ? 1 : 0;
    }
    const i64 first_place = window_.first_place_of(io_.layout.to.segment);
#pragma unroll 1
    for (int run = 0; run < window_.runs(); ++run) {
      int place = -1;
      window_.for_places_of(run, steps_.nulls().keys().end, [&](int its, int at) { place = at == rank ? its : place; });
      if (place >= 0) move_items(io_.source, io_.sink, io_.layout, {{true, slot, first_place + place}});
    }
  }

  typename Job::Window window_;
  const Io& io_;
  const Team& team_;
  WordSort<Order, Io> steps_;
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
