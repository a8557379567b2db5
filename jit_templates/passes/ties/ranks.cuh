// Writes the ranks of a tile of the sorted copy, each at the position that its item came from.
#pragma once

#include "io/ranks.cuh"
#include "passes/ties/groups.cuh"

namespace segsort::ties {

template <class Job>
class WriteRanks {
  using Ranks = typename Job::Ranks;
  static constexpr int kItems = pack::Tile<Job>::kItems;

 public:
  static SEGSORT_DEVICE void run(const Job& job, const Team& team, const pack::Tile<Job>& tile,
                                 typename Groups<Job>::Storage& storage) {
    simt::trace("ranks: from the sorted copy");
    if constexpr (!Ranks::kNeedsGroups) {
      write(job, team, tile, [](Slot /*slot*/, i64 offset) { return Standing<i64>{offset}; });
    } else {
      const Groups<Job> groups(job, team, tile, storage);
      if (Ranks::kNeedsGroupNumber) groups.find_earlier(true);
      if (Ranks::kNeedsGroupBegin) groups.find_first_begin();
      if (Ranks::kNeedsGroupEnd) groups.find_last_end();
      if (Ranks::kNeedsGroupBegin || Ranks::kNeedsGroupEnd) groups.list_begins();
      team.sync();
      write(job, team, tile, [&](Slot slot, i64 offset) {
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
  static SEGSORT_DEVICE void write(const Job& job, const Team& team, const pack::Tile<Job>& tile,
                                   StandingOf standing_of) {
    using Position = typename Job::Position;
    const auto* sorted = simt::global(static_cast<const Position*>(job.args().values[kSpare]));
    Stripe<Position, kItems> positions{};
    tile.for_each(team, [&](Slot slot, const pack::Item& item) { positions[slot.item] = sorted[item.index()]; });
    tile.for_each(team, [&](Slot slot, const pack::Item& item) {
      if (slot >= tile.length || positions[slot.item] >= u64(item.segment.length)) return;
      Ranks::array(job.args())[item.segment.begin + i64(positions[slot.item])] =
          Ranks::stored(Ranks::doubled(standing_of(slot, item.offset)));
    });
  }
};

}  // namespace segsort::ties
