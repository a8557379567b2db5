// The nulls of a tile. A sort treats their slots as empty, and leaves each sequence's keys at its front; the nulls are
// then put back in, in input order.
#pragma once

#include "block/merge_sort.cuh"
#include "block/occupancy.cuh"
#include "io/validity.cuh"
#include "tile/tile_io.cuh"

namespace segsort {

template <class Nulls, class Io>
class TileNulls {
  static constexpr int kItems = Io::kItems;
  static_assert(u64{Io::Tile::kShape.slots()} << kItems <= u64{1} << 32);

 public:
  // How a merge sort must treat origins, once remove_from() has moved the keys.
  static constexpr Ties kOrigins = Ties::kCarried;

  SEGSORT_DEVICE explicit TileNulls(const Io& io) : io_(io), team_(io.tile.team) {}

  // Reads the masks, and writes the sequences' validity. Only whole segments come from the input, and have nulls.
  SEGSORT_DEVICE void find() {
    if (io_.source.place != kInput) return;
    const Sequence all = items();
    const u32 in_row =
        io_.source.validity().template null_bits<kItems>(io_.layout.some_index(first(), 0), all.end - first());
    const Sums<int> sums = io_.layout.sums(team_, simt::popcount(in_row));
    before_and_in_row_ = simt::opaque(sums.before << kItems | int(in_row));
    count_ = sums.total;

    const Destination to = io_.layout.destination(team_);
    if (first() < all.end) {
      io_.sink.validity().write(NullSummary<int>{to.segment, to.target, to.kept, all.end - all.begin, count()},
                                (first() - all.begin) / kItems, ceil_div(all.end - all.begin, kItems));
    }
  }

  // After find(), tells each thread about its stripe as well as its row. The next three need that.
  SEGSORT_DEVICE void find_in_stripes() {
    const u32 keys_in_row = ~in_row() & low_bits(clamp(items().end - first(), 0, kItems));
    u32 keys = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const u32 slot = team_.lane + i * kWarpSize;
      const u32 owner = slot * ceil_div(1 << 16, kItems) >> 16;  // slot / kItems
      keys = keys >> 1 | simt::shuffle(keys_in_row, int(owner)) >> (slot - owner * kItems) << 31;
    }
    keys_in_stripe_ = keys >> (32 - kItems);
  }

  // False if the slot is empty, or its item is null.
  SEGSORT_DEVICE bool has_key(Slot slot) const { return (keys_in_stripe_ >> slot.item & 1) != 0; }
  SEGSORT_DEVICE u32 keys_in_stripe() const { return keys_in_stripe_; }

  // Opaque, or each bit would be kept in a register from one use to the next.
  SEGSORT_DEVICE KeysInAnySlots occupancy() const { return {keys().end, simt::opaque(keys_in_stripe_)}; }

  // For item i of this thread's row.
  SEGSORT_DEVICE bool is_null(int i) const { return (before_and_in_row_ >> i & 1) != 0; }

  // The nulls of this thread's sequence.
  SEGSORT_DEVICE int count() const { return count_; }

  // The slots of the sequence's keys, once those are at its front.
  SEGSORT_DEVICE Sequence keys() const {
    const Sequence all = items();
    return {all.begin, all.end - count(), all.span};
  }

  // The rest need a barrier before them, and end with one.

  // Closes the gaps that the nulls leave in a buffer with an element for each slot.
  template <class T>
  SEGSORT_DEVICE void remove_from(T* buffer) const {
    if (!any()) return;
    const auto row = Row<T, kItems>::load(buffer + first());
    team_.sync();
    for_each_key([&](int i, int place) { buffer[place] = row[i]; });
    team_.sync();
  }

  // The slots that remove_from() takes each element from. Past the keys they are arbitrary, but in the tile.
  SEGSORT_DEVICE void list_keys(u32* origins) const {
    const int end = keys().end;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (first() + i >= end) origins[first() + i] = first() + i;
    }
    for_each_key([&](int i, int place) { origins[place] = first() + i; });
    team_.sync();
  }

  // Puts the nulls back in among the sorted keys: row[i] is the element for null i of this thread's row.
  template <class T>
  SEGSORT_DEVICE void insert(T* buffer, const Row<T, kItems>& row) const {
    if (!any()) return;
    const Sequence sorted = keys();
    const bool come_first = Nulls::come_first(io_.sink.args.sense);
    if (come_first) {
      const auto moved = Row<T, kItems>::load(buffer + first());
      team_.sync();
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        if (i < sorted.end - first()) buffer[first() + count() + i] = moved[i];
      }
    }
    T* place = buffer + (come_first ? sorted.begin : sorted.end) + before();
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (is_null(i)) *place++ = row[i];
    }
    team_.sync();
  }

  SEGSORT_DEVICE void insert_origins() const {
    Row<u32, kItems> slots;
#pragma unroll
    for (int i = 0; i < kItems; ++i) slots[i] = first() + i;
    insert(io_.tile.words, slots);
  }

  // For a buffer that holds convert(key) of each key. The nulls' keys are read again, before anything is written.
  template <class T, class Convert>
  SEGSORT_DEVICE void insert_keys(T* buffer, Convert convert) const {
    if (!any()) return;
    const auto keys = io_.source.keys();
    const auto cells =
        Mover(keys).template load_row<kItems>(as_stored(io_.layout, keys).some_index(first(), 0), in_row());
    Row<T, kItems> row;
#pragma unroll
    for (int i = 0; i < kItems; ++i) row[i] = convert(cells[i]);
    insert(buffer, row);
  }

 private:
  SEGSORT_DEVICE int first() const { return team_.thread() * kItems; }
  SEGSORT_DEVICE Sequence items() const { return io_.layout.sequence(team_); }

  // A bit for each null of this thread's row, and the number of those in earlier rows of its sequence.
  SEGSORT_DEVICE u32 in_row() const { return before_and_in_row_ & low_bits(kItems); }
  SEGSORT_DEVICE int before() const { return int(before_and_in_row_ >> kItems); }

  // The same for the whole team, since a team with several sequences is a single warp.
  SEGSORT_DEVICE bool any() const { return simt::ballot(count() > 0) != 0; }

  // Calls visit(i, its place among the keys) for each key of the row.
  template <class Visit>
  SEGSORT_DEVICE void for_each_key(Visit visit) const {
    const int held = items().end - first();
    int place = first() - before();
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (i < held && !is_null(i)) visit(i, place++);
    }
  }

  const Io& io_;
  const Team& team_;
  u32 before_and_in_row_ = 0;  // in one register, since both last all through a sort
  u32 keys_in_stripe_ = ~0U;
  int count_ = 0;
};

// The same calls for keys that are never null, at no cost.
template <class Io>
class NoTileNulls {
 public:
  static constexpr Ties kOrigins = Ties::kTracked;

  SEGSORT_DEVICE explicit NoTileNulls(const Io& io) : io_(io) {}

  SEGSORT_DEVICE bool has_key(Slot slot) const { return holds(io_.layout, slot); }
  SEGSORT_DEVICE u32 keys_in_stripe() const { return ~0U; }
  SEGSORT_DEVICE KeysInFirstSlots occupancy() const { return {keys().end}; }
  SEGSORT_DEVICE bool is_null(int /*i*/) const { return false; }
  SEGSORT_DEVICE int count() const { return 0; }
  SEGSORT_DEVICE Sequence keys() const { return io_.layout.sequence(io_.tile.team); }

  SEGSORT_DEVICE void find() {}
  SEGSORT_DEVICE void find_in_stripes() {}
  SEGSORT_DEVICE void remove_from(const void* /*buffer*/) const {}
  SEGSORT_DEVICE void list_keys(const u32* /*origins*/) const {}
  SEGSORT_DEVICE void insert(const void* /*buffer*/, const auto& /*row*/) const {}
  SEGSORT_DEVICE void insert_origins() const {}
  SEGSORT_DEVICE void insert_keys(const void* /*buffer*/, auto /*convert*/) const {}

 private:
  const Io& io_;
};

template <class Nulls, class Io>
using TileNullsFor = Choose<Nulls::kExist, TileNulls<Nulls, Io>, NoTileNulls<Io>>;

}  // namespace segsort
