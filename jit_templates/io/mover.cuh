// The one piece of code that moves items: from a column of a source to an array of a sink, either straight or by way
// of a tile on chip. Callers say only which item goes where.
#pragma once

#include "io/column.cuh"
#include "io/layout.cuh"

namespace segsort {

// An item's way from an offset past some anchor to an index of the sink.
template <class Offset>
struct MoveFrom {
  bool happens;
  Offset from;
  i64 to;
};
using Move = MoveFrom<int>;

struct PermuteTuning {
  int buffer_bytes;    // for each slot
  int buffered_up_to;  // the size of an item
  int units_in_flight;
};

// A share is what an array of the sink gets of each item: all of it, or one of several columns (order/columns.cuh).
template <class ItemType>
struct WholeItems {
  using Item = ItemType;
  static constexpr bool kIsWhole = true;

  static SEGSORT_DEVICE Cell<Item> of(Cell<Item> cell) { return cell; }
};

template <class From, class Share = WholeItems<typename From::Item>>
class Mover {
  using Item = typename From::Item;
  using Target = typename Share::Item;

 public:
  // Only loading needs no targets.
  SEGSORT_DEVICE explicit Mover(const From& column, Target* targets = nullptr, const Share& share = {})
      : column_(column), targets_(targets), share_(share) {}

  // ---- Straight from source to sink ----

  // For one thread, with all its reads in flight at once.
  template <int kCount, class Offset = int>
  SEGSORT_DEVICE void move(const Anchor& anchor, const MoveFrom<Offset> (&moves)[kCount]) const {
    const Item* source = simt::global(column_.items + anchor.begin);
    if (makes_positions(column_)) {
#pragma unroll
      for (const auto& move : moves) put(move.happens, move.to, position(anchor, 0, int(move.from)));
    } else if (Item::kIsNarrow && !column_.is_computed()) {
      Cell<Item> cells[kCount];
#pragma unroll
      for (int i = 0; i < kCount; ++i) cells[i] = load_cell_if(moves[i].happens, source + moves[i].from, 0);
#pragma unroll
      for (int i = 0; i < kCount; ++i) put(moves[i].happens, moves[i].to, column_.passed_on(cells[i]));
    } else if (column_.is_computed()) {
#pragma unroll
      for (const auto& move : moves) {
        if (!move.happens) continue;
        if constexpr (Share::kIsWhole) {
          targets_[move.to] = column_.compute(anchor.begin + move.from);
        } else {
          put(true, move.to, cell_of(column_.compute(anchor.begin + move.from)));
        }
      }
    } else {
      in_widest_units(are_aligned(), [&]<class Aligned>(const Aligned* /*type*/) {
#pragma unroll
        for (const auto& move : moves) {
          if (move.happens) *as<Aligned>(targets_ + move.to) = *as<const Aligned>(source + move.from);
        }
      });
    }
  }

  // For a team: index `target + i` gets the item at offset_of(i), for each i below `count`.
  template <int kBytesInFlight, class OffsetOf>
  SEGSORT_DEVICE void gather(const Team& team, const Anchor& anchor, i64 target, int count, OffsetOf offset_of) const {
    if (makes_positions(column_) || column_.is_computed() || !Share::kIsWhole) {
      for (int i = team.thread(); i < count; i += team.threads()) move(anchor, {{true, offset_of(i), target + i}});
      return;
    }
    const Item* source = simt::global(column_.items + anchor.begin);
    Target* first = simt::global(targets_ + target);
    in_widest_units(are_aligned(), [&]<class Aligned>(const Aligned* /*type*/) {
      copy_units<Aligned, kBytesInFlight / greater(Aligned::kUnitSize, 8)>(
          team.thread(), team.threads(), count, [&](int i) { return source + offset_of(i); },
          [&](int i) { return first + i; }, [](int /*i*/) { return true; });
    });
  }

  // For a team: each slot's item stays in its slot. The source is not the target, nor computed.
  template <class Layout>
  SEGSORT_DEVICE void copy(const Team& team, const Layout& layout) const {
    if constexpr (Item::kCellSize == 4) {
      const auto cells = load(team, layout, 0);
      write(team, layout, [&](Slot slot) { return cells[slot.item]; });
    } else {
      gather<64>(team, layout, layout.to.target, layout.to.kept,
                 [&](int slot) { return int(layout.some_index(slot, 0) - layout.begin); });
    }
  }

  // For one thread: a narrow item that it knows without reading.
  SEGSORT_DEVICE void put(bool happens, i64 target, Cell<Item> cell) const {
    store_cell_if(happens, targets_ + target, share_.of(cell));
  }

  // For a warp: `count` copies of one narrow item, from index `target` on.
  SEGSORT_DEVICE void fill(int lane, i64 target, int count, Cell<Item> cell) const {
    Target* first = simt::global(targets_ + target);
    for (int i = lane; i < count; i += kWarpSize) store_cell_if(true, first + i, share_.of(cell));
  }

  // ---- Narrow items, by way of a tile ----

  // Each thread's stripe, into its registers. Empty slots get `otherwise`.
  template <class Layout, int kItems = Layout::kItems>
  SEGSORT_DEVICE Stripe<Cell<Item>, kItems> load(const Team& team, const Layout& layout, Cell<Item> otherwise) const {
    Stripe<Cell<Item>, kItems> cells;
    if (column_.is_computed()) {
      cells = compute(team, layout);
      for_each_slot<kItems>(team,
                            [&](Slot slot) { cells[slot.item] = holds(layout, slot) ? cells[slot.item] : otherwise; });
    } else {
      for_each_read(team, layout, [&](Slot slot, bool is_held, const Item* source) {
        cells[slot.item] = load_cell_if<Layout::kAfterReads>(is_held, source, otherwise);
      });
    }
    return cells;
  }

  // Into registers: those of the kCount items from index `begin` whose bits are set. Others get 0.
  template <int kCount>
  SEGSORT_DEVICE Row<Cell<Item>, kCount, 1> load_row(i64 begin, u32 wanted) const {
    const Item* source = simt::global(column_.items + begin);
    Row<Cell<Item>, kCount, 1> cells;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const bool is_wanted = (wanted >> i & 1) != 0;
      cells[i] = !column_.is_computed() ? load_cell_if(is_wanted, source + i, 0)
                 : is_wanted            ? cell_of(column_.compute(begin + i))
                                        : 0;
    }
    return cells;
  }

  // Each thread's stripe, into shared memory, where the cells are after simt::wait_for_copies().
  template <class Layout, int kItems = Layout::kItems>
  SEGSORT_DEVICE void fetch(const Team& team, const Layout& layout, Cell<Item>* cells) const {
    if (column_.is_computed()) {
      // All are computed first, since a store between two calls would keep their loads from overlapping.
      const Stripe<Cell<Item>, kItems> computed = compute(team, layout);
      for_each_slot<kItems>(team, [&](Slot slot) { cells[slot] = computed[slot.item]; });
    } else {
      for_each_read(team, layout, [&](Slot slot, bool is_held, const Item* source) {
        fetch_cell_if<Layout::kAfterReads>(is_held, cells + slot, source);
      });
    }
  }

  // Writes cell_for(slot) for each slot that is kept. It is called for the others too, so that no branch separates the
  // reads.
  template <class Layout, class CellFor>
  SEGSORT_DEVICE void write(const Team& team, const Layout& layout, CellFor cell_for) const {
    for_each_target(team, layout, targets_, [&](Slot slot, Target* target) {
      store_cell_if<Layout::kAfterWrites>(keeps(layout, slot), target, share_.of(Cell<Item>(cell_for(slot))));
    });
  }

  // What a column of positions makes for the item that went from slot `from` to `slot`.
  template <class Where>
  SEGSORT_DEVICE Cell<Item> position(const Where& where, int slot, int from) const {
    if constexpr (From::kIsPositions) return Cell<Item>(From::Counting::position(column_.args.rows, where, slot, from));
    return 0;
  }

  // Starts up to kPerThread items for each thread of the team on their way into the L2 cache: narrow ones, and wide
  // ones of up to kWideUpTo bytes.
  template <int kPerThread, int kWideUpTo = 0>
  SEGSORT_DEVICE void prefetch(const Team& team, i64 begin, int count) const {
    if constexpr (Item::kIsNarrow || int{sizeof(Item)} <= kWideUpTo) {
      if (!column_.is_computed()) prefetch_array<kPerThread>(team, column_.items + begin, count);
    }
  }

  // ---- Wide items, once a tile has found their order ----

  // Each slot that is kept gets the item of the slot origin(slot). In place, where all are kept, items pass through
  // the buffer a slice at a time. They also do if that is quicker.
  template <PermuteTuning kTuning, class Layout, class Origin>
  SEGSORT_DEVICE void permute(const Team& team, const Layout& layout, Origin origin, void* buffer) const {
    constexpr int kSlots = kWarpSize * Layout::kItems;
    const int first = team.warp * kSlots;
    const auto is_kept = [&](int i) { return layout.keeps(first + i, 0); };
    const auto target = [&](int i) { return layout.target(targets_, first + i, 0); };
    if (column_.is_computed()) {
#pragma unroll 1
      for (int i = team.lane; i < kSlots; i += kWarpSize) {
        if (is_kept(i)) *target(i) = column_.compute(layout.some_index(origin(first + i), 0));
      }
      return;
    }
    in_widest_units(
        kMayWiden && simt::uniform(are_aligned() ? 1 : 0) != 0, [&]<class Aligned>(const Aligned* /*type*/) {
          if (int{sizeof(Item)} > kTuning.buffered_up_to && column_.items != targets_) {
            copy_units<Aligned, kTuning.units_in_flight>(
                team.lane, kWarpSize, kSlots,
                [&](int i) { return as_stored(layout, column_).source(column_.items, origin(first + i), 0); }, target,
                is_kept);
          } else {
            permute_in_slices<Aligned, kTuning.buffer_bytes / Aligned::kUnitSize>(team, layout, origin,
                                                                                  as<typename Aligned::Unit>(buffer));
          }
        });
  }

 private:
  // A wide item with all the alignment that its size allows. Arrays mostly have that, whatever their type declares.
  using Widest = Bytes<sizeof(Item), lesser<int>(sizeof(Item) & -sizeof(Item), kWidestUnit)>;
  static constexpr bool kMayWiden = !Item::kIsNarrow && Widest::kUnitSize > Item::kUnitSize;

  SEGSORT_DEVICE bool are_aligned() const {
    return (reinterpret_cast<u64>(column_.items) | reinterpret_cast<u64>(targets_)) % Widest::kUnitSize == 0;
  }

  // Calls use(a null pointer to the type in whose units items are to move).
  template <class Use>
  static SEGSORT_DEVICE void in_widest_units(bool arrays_are_aligned, Use use) {
    if constexpr (kMayWiden) {
      simt::trace(arrays_are_aligned ? Path::kMoverWiderUnits : Path::kMoverDeclaredUnits);
      if (arrays_are_aligned) return use(static_cast<const Widest*>(nullptr));
    }
    use(static_cast<const Item*>(nullptr));
  }

  template <class To, class Any>
  static SEGSORT_DEVICE To* as(Any* address) {
    return reinterpret_cast<To*>(address);
  }

  // The conditions are worked out anew. If later steps shared them, the last reads would wait for the first to arrive,
  // for want of a free predicate.
  template <class Layout, class Read>
  SEGSORT_DEVICE void for_each_read(const Team& team, const Layout& layout, Read read) const {
    const auto stored = as_stored(layout, column_);
    for_each_source(team, stored, column_.items,
                    [&](Slot slot, const Item* source) { read(slot, stored.holds(slot.first, slot.step()), source); });
  }

  // An empty slot reads some item again, since a branch around each call would keep their loads from overlapping.
  template <class Layout, int kItems = Layout::kItems>
  SEGSORT_DEVICE Stripe<Cell<Item>, kItems> compute(const Team& team, const Layout& layout) const {
    Stripe<Cell<Item>, kItems> cells;
    for_each_slot<kItems>(team, [&](Slot slot) {
      cells[slot.item] = cell_of(column_.compute(layout.some_index(slot.first, slot.step())));
    });
    return cells;
  }

  // Copies *source(i) to *target(i) for each i below `count` that happens(i). Neighbouring threads take neighbouring
  // units, so that accesses coalesce however wide an item is.
  template <class Aligned, int kInFlight, class Source, class Target, class Happens>
  static SEGSORT_DEVICE void copy_units(int thread, int threads, int count, Source source, Target target,
                                        Happens happens) {
    using Unit = typename Aligned::Unit;
    constexpr u32 kUnits = Aligned::kUnits;
    const u32 units = count * kUnits;
#pragma unroll 1
    for (u32 first = thread; first < units; first += kInFlight * threads) {
      Unit loaded[kInFlight];
#pragma unroll
      for (int j = 0; j < kInFlight; ++j) {
        const u32 unit = lesser(first + j * threads, units - 1);
        const int i = int(unit / kUnits);
        loaded[j] = simt::load_if(happens(i), as<const Unit>(source(i)) + unit % kUnits, Unit{0});
      }
#pragma unroll
      for (int j = 0; j < kInFlight; ++j) {
        const u32 unit = first + j * threads;
        const int i = int(lesser(unit, units - 1) / kUnits);
        simt::store_if(unit < units && happens(i), as<Unit>(target(i)) + unit % kUnits, loaded[j]);
      }
    }
  }

  template <class Aligned, int kRoom, class Layout, class Origin, class Unit>
  SEGSORT_DEVICE void permute_in_slices(const Team& team, const Layout& layout, Origin origin, Unit* buffer) const {
    constexpr int kUnits = Aligned::kUnits;
    constexpr int kSlice = clamp(kRoom, 1, kUnits);
    const auto for_each_unit = [&](auto visit) {
      [[maybe_unused]] constexpr int kUnrolled = kSlice > 1 ? 4 : 1;
#pragma unroll kUnrolled
      for (int i = team.lane; i < kWarpSize * Layout::kItems * kSlice; i += kWarpSize) {
        const int slot = team.warp * kWarpSize * Layout::kItems + i / kSlice;
        if (layout.keeps(slot, 0)) visit(slot, i % kSlice);
      }
    };
    for (int first = 0; first < kUnits; first += kSlice) {
      team.sync();
      for_each_unit([&](int slot, int unit) {
        simt::copy_async_if(first + unit < kUnits, buffer + slot * kSlice + unit,
                            as<const Unit>(as_stored(layout, column_).source(column_.items, slot, 0)) + first + unit);
      });
      simt::wait_for_copies();
      team.sync();
      for_each_unit([&](int slot, int unit) {
        simt::store_if(first + unit < kUnits, as<Unit>(layout.target(targets_, slot, 0)) + first + unit,
                       buffer[origin(slot) * kSlice + unit]);
      });
    }
  }

  From column_;
  Target* targets_;
  Share share_;
};

// Calls use(mover) for each array of keys that the sink has.
template <class Source, class Sink, class Use>
SEGSORT_DEVICE void for_each_mover_of_keys(const Source& source, const Sink& sink, Use use) {
  if constexpr (Sink::Columns::kExists) {
    if (sink.place == kOutput)
      return Sink::Columns::for_each(sink.args,
                                     [&](auto column) { use(Mover(source.keys(), column.output(), column)); });
  }
  if (sink.takes_keys()) use(Mover(source.keys(), sink.keys()));
}

// The same, and then for any values.
template <class Source, class Sink, class Use>
SEGSORT_DEVICE void for_each_mover(const Source& source, const Sink& sink, Use use) {
  for_each_mover_of_keys(source, sink, use);
  if constexpr (Source::kHasValues) use(Mover(source.values(), sink.values()));
}

// Mover::move() for whole items.
template <class Source, class Sink, int kCount, class Offset = int>
SEGSORT_DEVICE void move_items(const Source& source, const Sink& sink, const Anchor& anchor,
                               const MoveFrom<Offset> (&moves)[kCount]) {
  for_each_mover(source, sink, [&](const auto& mover) { mover.move(anchor, moves); });
}

}  // namespace segsort
