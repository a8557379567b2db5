// Writes a number for each item of a tile of the sorted copy, at the position that the item came from, or leaves that
// to the pass `place`.
#pragma once

#include "io/ranks.cuh"
#include "passes/pack/packed.cuh"
#include "passes/place/intake.cuh"

namespace segsort::ties {

template <class Job>
using Placer = place::Intake<Job::kPolicy.place, Job::kPolicy.answer.threads, pack::Tile<Job>::kItems>;

// doubled_of(slot, item) gives it as Job::Ranks takes it. If segments overlap, an origin may be another one's.
template <class Job, class DoubledOf>
SEGSORT_DEVICE void write_at_items(const Job& job, const Team& team, const pack::Tile<Job>& tile,
                                   typename Placer<Job>::Storage& storage, DoubledOf doubled_of) {
  constexpr int kItems = pack::Tile<Job>::kItems;
  int listed = 0;
  while (listed < tile.length) {
    const pack::Item item = tile.item_in(listed);
    const Segment& segment = item.segment;
    const place::Lists lists = place::lists_for(job, segment.length);
    if (simt::uniform(lists.stretches > 0 ? 1 : 0) == 0) break;
    const Bounds<int> slots{listed,
                            simt::uniform(int(lesser<i64>(listed + segment.length - item.offset, tile.length)))};
    const i64 own = item.index() + (first_of_stripe<kItems>(team) - listed);
    Stripe<place::Entry, kItems> entries;
    for_each_slot<kItems>(team, [&](Slot slot) {
      const auto origin = u32(job.origin_of(segment, own + slot.step(), place::is_among(slots, slot)));
      entries[slot.item] = {lesser(origin, u32(segment.length - 1)),
                            u32(doubled_of(slot, pack::Item{segment, item.offset - listed + slot}))};
    });
    Placer<Job>::add(lists, team, storage, segment.begin, slots, entries);
    listed = slots.high;
  }
  if (listed == tile.length) return;
  simt::trace(Path::kRanksScattered);
  tile.for_each(team, [&](Slot slot, const pack::Item& item) {
    const u64 origin = job.origin_of(item.segment, item.index());
    if (slot < listed || slot >= tile.length || origin >= u64(item.segment.length)) return;
    Job::Ranks::array(job.args())[item.segment.begin + i64(origin)] = Job::Ranks::stored(doubled_of(slot, item));
  });
}

}  // namespace segsort::ties
