// Writes the ranks of a tile of the sorted copy.
#pragma once

#include "passes/ties/at_items.cuh"
#include "passes/ties/groups.cuh"

namespace segsort::ties {

template <class Job>
class WriteRanks {
  using Ranks = typename Job::Ranks;

 public:
  struct Storage {
    typename Groups<Job>::Storage groups;
    typename Placer<Job>::Storage place;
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
  template <class StandingOf>
  static SEGSORT_DEVICE void write(const Job& job, const Team& team, const pack::Tile<Job>& tile, Storage& storage,
                                   StandingOf standing_of) {
    write_at_items(job, team, tile, storage.place, [&](Slot slot, const pack::Item& item) {
      Standing<i64> standing = standing_of(slot, item.offset);
      standing.is_null = Ranks::kOmitsNulls && !is_key(job, item);
      return Ranks::doubled(standing);
    });
  }
};

}  // namespace segsort::ties
