// The line of all segments' items, as the passes that answer see it. A position is an index in that line.
#pragma once

#include "block/slots.cuh"
#include "io/segments.cuh"
#include "passes/pack/tables.h"
#include "policy.h"
#include "thread/search.cuh"

namespace segsort::pack {

struct Item {
  Segment segment;
  i64 offset = 0;  // in it

  SEGSORT_DEVICE i64 index() const { return segment.begin + offset; }
};

template <class Job>
class Packed {
  static constexpr bool kHasTables = !Job::Segments::kHaveOneLength;

 public:
  static constexpr int kTileItems = Job::kPolicy.answer.tile_items();

  SEGSORT_DEVICE explicit Packed(const Job& job) : job_(job) {}

  SEGSORT_DEVICE i64 segments() const { return job_.args().segments.count; }

  // Not if all ranks were written on chip. The tables are then not made.
  SEGSORT_DEVICE bool may_have_items() const {
    return !Job::kTraits.ranks_on_chip() || simt::global(job_.params.plan.counters)->long_items > 0;
  }

  // Up to one past the last segment.
  SEGSORT_DEVICE i64 start_of(i64 segment) const {
    return kHasTables ? i64(simt::global(job_.params.pack.starts)[segment]) : segment * row_length();
  }

  SEGSORT_DEVICE i64 items() const { return start_of(segments()); }

  // The last may be empty. There are none if segments overlap so much that the sort may have dropped some.
  SEGSORT_DEVICE i64 tiles() const { return items() <= job_.args().num_items ? items() / kTileItems + 1 : 0; }

  // The first that starts in this tile or after it, where the end of the last counts as one more.
  SEGSORT_DEVICE i64 first_segment_of(i64 tile) const {
    if constexpr (kHasTables) return simt::global(job_.params.pack.first_segments)[tile];
    const i64 position = tile * kTileItems;
    return position == 0 ? 0 : position > items() ? segments() + 1 : job_.segments().row_of(position - 1) + 1;
  }

  SEGSORT_DEVICE Item item_at(i64 position) const {
    i64 index = job_.segments().row_of(position);
    if constexpr (kHasTables) {
      const i64 tile = position / kTileItems;
      const auto is_after = [&](i64 segment) { return start_of(segment) > position; };
      index = first_true(first_segment_of(tile), first_segment_of(tile + 1), is_after) - 1;
    }
    return {segment(index), position - start_of(index)};
  }

  // For one that has items in the line.
  SEGSORT_DEVICE Segment segment(i64 index) const {
    const GivenSegment given = job_.segments()[index];
    return {index, i64(given.begin), i64(given.length)};
  }

 private:
  SEGSORT_DEVICE i64 row_length() const { return job_.args().segments.longest; }

  const Job& job_;
};

// The items that a block takes at a time.
template <class Job>
struct Tile {
  static constexpr int kItems = Job::kPolicy.answer.items_per_thread;

  Packed<Job> packed;
  i64 number;
  i64 first = number * Packed<Job>::kTileItems;
  int length = int(lesser<i64>(packed.items() - first, Packed<Job>::kTileItems));

  SEGSORT_DEVICE bool is_full() const { return length == Packed<Job>::kTileItems; }
  SEGSORT_DEVICE Item item_in(int slot) const { return packed.item_at(first + slot); }

  // Whether so many segments start in it that most must be empty.
  SEGSORT_DEVICE bool has_many_empty() const {
    return packed.first_segment_of(number + 1) - packed.first_segment_of(number) > Job::kPolicy.answer.many_empty();
  }

  // The team calls visit(segment, the slot of its first item) for those that have items in the tile, or just before it.
  template <class Visit>
  SEGSORT_DEVICE void for_each_segment(const Team& team, Visit visit) const {
    if (!Job::Segments::kHaveOneLength && has_many_empty()) return search_segments(team, visit);
    const i64 end = lesser(packed.first_segment_of(number + 1), packed.segments());
#pragma unroll 1
    for (i64 index = greater<i64>(packed.first_segment_of(number) - 1, 0) + team.thread(); index < end;
         index += team.threads()) {
      const Segment segment = packed.segment(index);
      const i64 start = packed.start_of(index);
      if (start < packed.start_of(index + 1)) visit(segment, start - first);
    }
  }

  // The same, found from their items. Each thread takes those that start in its row.
  template <class Visit>
  SEGSORT_DEVICE void search_segments(const Team& team, Visit visit) const {
    simt::trace(Path::kPackManyEmpty);
    const i64 own = team.thread() > 0 ? team.thread() * kItems : first > 0 ? -1 : 0;
#pragma unroll 1
    for (i64 slot = own; slot < lesser((team.thread() + 1) * kItems, length);) {
      const Item item = item_in(int(slot));
      if (item.offset == 0 || slot < 0) visit(item.segment, slot - item.offset);
      slot += item.segment.length - item.offset;
    }
  }

  // Calls visit(slot, item) for this thread's stripe. Slots past the tile's length get its last item.
  template <class Visit>
  SEGSORT_DEVICE void for_each(const Team& team, Visit visit) const {
    if (length == 0) return;
    Item item;
    int at = 0;
    for_each_slot<kItems>(team, [&](Slot slot) {
      const int next = lesser<int>(slot, length - 1);
      item.offset += next - at;
      at = next;
      if (item.offset >= item.segment.length) item = item_in(at);
      visit(slot, item);
    });
  }
};

}  // namespace segsort::pack
