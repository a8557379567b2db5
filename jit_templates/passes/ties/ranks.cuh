// Writes the ranks of a tile of the sorted copy, each at the position that its item came from, or leaves that to
// the pass `place`.
#pragma once

#include "io/ranks.cuh"
#include "passes/place/intake.cuh"
#include "passes/ties/groups.cuh"

namespace segsort::ties {

template <class Job>
class WriteRanks {
  using Ranks = typename Job::Ranks;
  static constexpr int kItems = pack::Tile<Job>::kItems;
  using Intake = place::Intake<Job::kPolicy.place, Job::kPolicy.answer.threads, kItems>;

 public:
  struct Storage {
    typename Groups<Job>::Storage groups;
    typename Intake::Storage place;
  };

  static SEGSORT_DEVICE void run(const Job& job, const Team& team, const pack::Tile<Job>& tile, Storage& storage) {
    simt::trace(Path::kRanksFromTheSortedCopy);
    if constexpr (!Ranks::kNeedsGroups) {
      write(job, team, tile, storage, [](Slot /*slot*/, i64 offset) { return Standing<i64>{offset}; });
    } else {
      const Groups<Job> groups(job, team, tile, storage.groups);
      if (Ranks::kNeedsGroupNumber) groups.find_earlier(true);
      if (Ranks::kNeedsGroupBegin) groups.find_first_begin();
      if (Ranks::kNeedsGroupEnd) groups.find_last_end();
      if (Ranks::kNeedsGroupBegin || Ranks::kNeedsGroupEnd) groups.list_begins();
      team.sync();
      write(job, team, tile, storage, [&](Slot slot, i64 offset) {
        const int group = groups.group_of(slot);
        const i64 segment_slot = slot - offset;
        Standing<i64> standing{offset};
        if (Ranks::kNeedsGroupNumber)
          standing.group =
              segment_slot < 0 ? group + groups.in_earlier_tiles() : group - groups.before(int(segment_slot));
        if (Ranks::kNeedsGroupBegin) standing.group_begin = groups.begin_of(group) - segment_slot;
        if (Ranks::kNeedsGroupEnd) standing.group_end = groups.end_of(group) - segment_slot;
        return standing;
      });
    }
  }

 private:
  // If segments overlap, a position may be another one's.
  template <class StandingOf>
  static SEGSORT_DEVICE void write(const Job& job, const Team& team, const pack::Tile<Job>& tile, Storage& storage,
                                   StandingOf standing_of) {
    using Position = typename Job::Position;
    const auto* positions = simt::global(static_cast<const Position*>(job.args().values[kSpare]));
    int listed = 0;
    while (listed < tile.length) {
      const pack::Item item = tile.item_in(listed);
      const Segment& segment = item.segment;
      const place::Lists lists = place::lists_for(job, segment.length);
      if (simt::uniform(lists.stretches > 0 ? 1 : 0) == 0) break;
      const Bounds<int> slots{listed,
                              simt::uniform(int(lesser<i64>(listed + segment.length - item.offset, tile.length)))};
      const Position* own = simt::global(positions + item.index() + (first_of_stripe<kItems>(team) - listed));
      Stripe<place::Entry, kItems> entries;
      for_each_slot<kItems>(team, [&](Slot slot) {
        const auto position = u32(simt::load_if(place::is_among(slots, slot), own + slot.step(), Position{0}));
        entries[slot.item] = {lesser(position, u32(segment.length - 1)),
                              u32(Ranks::doubled(standing_of(slot, item.offset - listed + slot)))};
      });
      Intake::add(lists, team, storage.place, segment.begin, slots, entries);
      listed = slots.high;
    }
    if (listed == tile.length) return;
    simt::trace(Path::kRanksScattered);
    tile.for_each(team, [&](Slot slot, const pack::Item& item) {
      const Position position = positions[item.index()];
      if (slot < listed || slot >= tile.length || position >= u64(item.segment.length)) return;
      Ranks::array(job.args())[item.segment.begin + i64(position)] =
          Ranks::stored(Ranks::doubled(standing_of(slot, item.offset)));
    });
  }
};

}  // namespace segsort::ties
