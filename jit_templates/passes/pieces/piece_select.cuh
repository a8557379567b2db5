// A few ranks of a whole segment on chip, with no sort. One histogram tells which buckets have them; those buckets' few
// keys are listed, and each is ranked by comparing it with the rest. Keys that crowd are left to a sort.
#pragma once

#include "order/prefix.cuh"
#include "tile/word_sort.cuh"

namespace segsort::pieces {

template <class Job, class Io>
class PieceSelect {
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  static constexpr int kItems = Io::kItems;

  // A tile's words hold first the buckets, and then the list.
  static constexpr int kBucketsPerThread = 8;
  using Counts = Row<u32, kBucketsPerThread>;

  // Those keys of other buckets that come before it are `skipped`.
  struct Candidate {
    Registers<RadixKey> key;
    int slot;
    int skipped;
  };
  static_assert(sizeof(Counts) + sizeof(Candidate) <= kItems * sizeof(u32));

 public:
  // `io` must be sparse, so that it fetches no values.
  SEGSORT_DEVICE PieceSelect(const Job& job, const Io& io)
      : window_(job.window()), io_(io), team_(io.tile.team), steps_(job.order(), io) {}

  // Returns whether it has written the wanted items. If not, the tile is free again.
  SEGSORT_DEVICE bool run() {
    const auto scalars = steps_.load();
    Counts{}.store(own_buckets());
    const Bounds<RadixKey> bounds = steps_.bounds_of(scalars);
    const int bits = bit_width(kBucketsPerThread * team_.threads()) - 1;
    if constexpr (Encoding::kIsFloat) {
      const ValuePrefix<Encoding> by_value(bounds, bits);
      if (simt::uniform(by_value.helps() ? 1 : 0) != 0) return select(scalars, by_value);
    }
    return select(scalars, BitPrefix<Encoding>(bounds, bits));
  }

 private:
  // After counting, a wanted bucket has its skipped keys above its place in the list.
  static constexpr int kSkippedShift = 16;
  static constexpr u32 kUnwanted = ~0U;

  SEGSORT_DEVICE u32* buckets() const { return io_.tile.words; }
  SEGSORT_DEVICE u32* own_buckets() const { return buckets() + kBucketsPerThread * team_.thread(); }
  SEGSORT_DEVICE Candidate* list() const {
    return reinterpret_cast<Candidate*>(buckets() + kBucketsPerThread * team_.threads());
  }

  template <class Scalars, class Prefix>
  SEGSORT_DEVICE bool select(const Scalars& scalars, const Prefix& bucket_of) const {
    const auto has_key = [&](Slot slot) { return steps_.nulls().has_key(slot); };
    const auto scalar_in = [&](Slot slot) {
      return Io::Tile::kShape.key_bytes > 0 ? steps_.scalar_in(slot) : scalars[slot.item];
    };
    for_each_slot<kItems>(team_, [&](Slot slot) {
      simt::atomic_add(has_key(slot) ? buckets() + bucket_of(scalar_in(slot)) : own_buckets(), has_key(slot) ? 1U : 0U);
    });
    team_.sync();
    const int listed = simt::uniform(mark_wanted_buckets());
    team_.sync();
    if (listed > lesser(Job::kPolicy.pieces.most_candidates, team_.threads())) return false;

    simt::trace("pieces: selected");
    u32 candidates = 0;
    for_each_slot<kItems>(team_, [&](Slot slot) {
      const bool is_wanted = buckets()[has_key(slot) ? bucket_of(scalar_in(slot)) : 0] != kUnwanted;
      candidates |= has_key(slot) && is_wanted ? 1U << slot.item : 0;
    });
    team_.sync();
    for_each_slot<kItems>(team_, [&](Slot slot) {
      if ((candidates >> slot.item & 1) == 0) return;
      const u32 place = simt::atomic_add(buckets() + bucket_of(scalar_in(slot)), 1U);
      list()[u16(place)] = {simt::bit_cast<Registers<RadixKey>>(Encoding::encode(scalar_in(slot))), slot,
                            int(place >> kSkippedShift)};
    });
    team_.sync();
    if (team_.thread() < listed) write(list()[team_.thread()], listed);
    return true;
  }

  // Returns how many keys those have.
  SEGSORT_DEVICE int mark_wanted_buckets() const {
    const int keys = steps_.nulls().keys().end;
    Counts counts = Counts::load(own_buckets());
    int in_row = 0;
#pragma unroll
    for (const u32 count : counts.at) in_row += int(count);
    const int first_rank = team_.exclusive_sum(in_row);

    u32 wanted = 0;
    int in_wanted = 0;
    if (window_.wants(first_rank, first_rank + in_row, keys)) {
      int rank = first_rank;
#pragma unroll 1
      for (int i = 0; i < kBucketsPerThread; ++i) {
        const int count = int(own_buckets()[i]);
        const bool is_wanted = window_.wants(rank, rank + count, keys);
        wanted |= is_wanted ? 1U << i : 0;
        in_wanted += is_wanted ? count : 0;
        rank += count;
      }
    }
    team_.sync();
    const Sums<int> listed = team_.sums(in_wanted);
    u32 place = u32(first_rank - listed.before) << kSkippedShift | u32(listed.before);
#pragma unroll
    for (int i = 0; i < kBucketsPerThread; ++i) {
      const u32 count = counts[i];
      const bool is_wanted = (wanted >> i & 1) != 0;
      counts[i] = is_wanted ? place : kUnwanted;
      place += is_wanted ? count : count << kSkippedShift;
    }
    counts.store(own_buckets());
    return listed.total;
  }

  SEGSORT_DEVICE void write(Candidate mine, int listed) const {
    const auto key = simt::bit_cast<RadixKey>(mine.key);
    int rank = mine.skipped;
    for (int i = 0; i < listed; ++i) {
      const auto other = simt::bit_cast<RadixKey>(list()[i].key);
      rank += other < key || (other == key && list()[i].slot < mine.slot) ? 1 : 0;
    }
    move_items(io_.source, io_.sink, io_.layout, {{true, mine.slot, io_.layout.to.target + rank}});
  }

  typename Job::Window window_;
  const Io& io_;
  const Team& team_;
  WordSort<Order, Io> steps_;
};

// Returns whether that has served.
template <class Job, class Io>
SEGSORT_DEVICE bool select_from_piece(const Job& job, const Io& io) {
  if constexpr (Job::Window::kMaySkip && Job::Order::kHasRadixKeys) {
    const Io sparse{io.tile, io.layout, io.source, io.sink, true};
    return io.has_whole_segments() && PieceSelect<Job, Io>(job, sparse).run();
  }
  return false;
}

}  // namespace segsort::pieces
