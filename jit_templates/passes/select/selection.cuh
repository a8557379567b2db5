// A team selects the best k items of one segment. If k groups have a minimum up to some cut, no key above that cut is
// wanted, and no other group has to be read again. That leaves little more than k candidates.
#pragma once

#include "passes/select/intake.cuh"
#include "passes/select/shortlist.cuh"
#include "selection/candidates.cuh"
#include "selection/minima.cuh"

namespace segsort::select {

template <class Job>
class Selection {
  static constexpr SelectPolicy kPolicy = Job::kPolicy.select;

  using Keys = SegmentKeys<Job>;
  using Key = typename Keys::Key;
  using Best = Candidates<Job, kPolicy.keys_per_thread, kPolicy.candidates_per_thread, kPolicy.most_k()>;

 public:
  // For all teams of a block.
  struct Storage {
    typename Best::template Storage<kPolicy.threads> candidates;
    u32 groups[kPolicy.threads * kPolicy.groups_per_thread];
  };

  SEGSORT_DEVICE Selection(const Job& job, const Team& team, Storage& storage, int first_warp, const BlockEntry& entry)
      : job_(job),
        entry_(entry),
        segment_{entry.segment, entry.begin, entry.length, job.window().kept(entry.segment, entry.length)},
        keys_(job, segment_),
        best_(team, storage.candidates, first_warp),
        groups_{storage.groups + first_warp * kWarpSize * kPolicy.groups_per_thread,
                team.threads() * kPolicy.groups_per_thread} {}

  SEGSORT_DEVICE void run() {
    const bool fits = segment_.length <= best_.list.room;
    Shortlist<Job> shortlist{keys_, groups_.indices};
    fits ? list_all(shortlist) : list_best(shortlist);
    if constexpr (Job::Order::Nulls::kExist) count_nulls(shortlist.head, fits ? 0 : keys_.tail());
    best_.load_keys(keys_, shortlist);
    if (segment_.kept > 0) best_.deliver(job_, segment_, shortlist);
  }

 private:
  SEGSORT_DEVICE const Team& team() const { return best_.team; }

  // Nulls are counted even where no item is wanted.
  SEGSORT_DEVICE int wanted() const { return greater(int(segment_.kept), 1); }

  SEGSORT_DEVICE void list_all(Shortlist<Job>& shortlist) {
    simt::trace(Path::kSelectAllAreCandidates);
    list_run(0, int(segment_.length));
    team().sync();
    shortlist.head = int(segment_.length);
  }

  SEGSORT_DEVICE void list_best(Shortlist<Job>& shortlist) {
    const int group_bits = read_minima();
    const Cut<Key> cut = choose_groups(int(parts_of(keys_.packets(), group_bits)));
    shortlist.take_groups(groups_.count, group_bits);
    best_.list.room -= keys_.tail();
    list_run(0, shortlist.head);
    // If the groups were cut among ties, there may be any number of them among the keys too.
    if (cut.ties == kAllTies) list_roughly(shortlist, cut.key);
    if (cut.ties != kAllTies || best_.list.overflowed()) list_exactly(shortlist, {cut.key, wanted()});
    if (keys_.tail() == 0) return;
    list_run(shortlist.tail_index(), keys_.tail());
    team().sync();
  }

  SEGSORT_DEVICE void list_roughly(const Shortlist<Job>& shortlist, Key bound) {
    const ByBound<typename Keys::Quick> marker{Keys::Quick::of(bound)};
    if (shortlist.packets <= kPolicy.packets_at_once * team().threads()) {
      take_at_once<kPolicy.packets_at_once>(team(), shortlist, marker, best_.list, shortlist.head);
    } else {
      take_in_rounds(team(), shortlist, marker, best_.list, shortlist.head);
    }
  }

  SEGSORT_DEVICE void list_exactly(const Shortlist<Job>& shortlist, Cut<Key> cut) {
    IndexList& list = best_.list;
    do {
      if (list.overflowed()) {
        // Good keys are neighbours, as in a rising row, so the groups' own keys must tell where to cut.
        simt::trace(Path::kSelectCrowdedGroups);
        const int most = lesser(2 * wanted() + kPolicy.few, list.room - shortlist.head);
        cut = find_cut(team(), shortlist, wanted(), most, best_.histogram);
      }
      list.count = shortlist.head;
      take_in_rounds(team(), shortlist, ByCut<Key>{cut}, list, shortlist.head);
    } while (list.overflowed());
  }

  SEGSORT_DEVICE void list_run(u32 first, int count) {
#pragma unroll 1
    for (int i = team().thread(); i < count; i += team().threads())
      best_.list.indices[best_.list.count + i] = first + i;
    best_.list.count += count;
  }

  SEGSORT_DEVICE bool is_surveyed() const { return entry_.first_minimum != kNotSurveyed; }
  SEGSORT_DEVICE int room_for_minima() const { return team().threads() * kPolicy.keys_per_thread; }
  SEGSORT_DEVICE auto surveyed_minima(int groups) const {
    const Key* minima = static_cast<const Key*>(job_.params.select.minima.elements) + entry_.first_minimum;
    return KeyArray<Key, kPolicy.minima_in_flight>{simt::global(minima), groups};
  }

  // Brings the minima on chip, unless the survey has left too many. Returns the log of a group's packets.
  SEGSORT_DEVICE int read_minima() {
    if (is_surveyed()) {
      simt::trace(Path::kSelectSurveyed);
      const int group_bits = division_of(job_, segment_.length).group_bits - Keys::kItemBits;
      const int groups = int(parts_of(keys_.packets(), group_bits));
      if (groups <= room_for_minima()) copy_on_chip(surveyed_minima(groups));
      return group_bits;
    }
    simt::trace(Path::kSelectReadByItsTeam);
    const int length_bits = ceil_log2(u32(segment_.length));
    const int group_bits = greater(balanced_group_bits(kPolicy, length_bits, bit_width(wanted()) - 1),
                                   length_bits - (bit_width(room_for_minima()) - 1)) -
                           Keys::kItemBits;
    nulls_ = MinimaFinder(keys_, {0, int(keys_.packets()), group_bits}, best_.keys).run(team());
    team().sync();
    return group_bits;
  }

  template <class Minima>
  SEGSORT_DEVICE void copy_on_chip(const Minima& minima) const {
    // In the widest units, but for what is left at the end.
    const u32 bytes = minima.packets * sizeof(Key);
    const auto copy = [&]<class Unit>(Unit /*unit*/, u32 first) {
#pragma unroll 1
      for (u32 i = first / sizeof(Unit) + team().thread(); i < bytes / sizeof(Unit); i += team().threads())
        simt::copy_async_if(true, reinterpret_cast<Unit*>(best_.keys) + i,
                            reinterpret_cast<const Unit*>(minima.keys) + i);
    };
    copy(u128{}, 0);
    copy(u32{}, bytes & -sizeof(u128));
    simt::wait_for_copies();
    team().sync();
  }

  // Lists the best groups, and returns the cut of their minima. No wanted key is above that.
  SEGSORT_DEVICE Cut<Key> choose_groups(int groups) {
    const int most = lesser(wanted() + wanted() / kPolicy.wanted_per_spare_group + kPolicy.spare_groups, groups_.room);
    if (groups > room_for_minima()) {
      simt::trace(Path::kSelectMinimaStayInScratch);
      const auto minima = surveyed_minima(groups);
      const Cut<Key> cut = find_cut(team(), minima, wanted(), most, best_.histogram);
      take_in_rounds(team(), minima, ByCut<Key>{cut}, groups_);
      return cut;
    }
    const KeysOnChip<Key> minima{best_.keys, groups};
    const Cut<Key> cut =
        groups >= wanted() ? find_cut(team(), minima, wanted(), most, best_.histogram) : Cut<Key>{~Key{}, kAllTies};
    take(team(), minima, cut, groups_);
    return cut;
  }

  // Those of the packets were counted as they were read.
  SEGSORT_DEVICE void count_nulls(int head, int tail) const {
    if (job_.args().validity.null_counts == nullptr) return;
    i64 nulls = nulls_;
    for (int i = team().thread(); i < head + tail; i += team().threads())
      nulls += keys_.is_null(i < head ? i : segment_.length - 1 - (i - head)) ? 1 : 0;
    if (is_surveyed()) {
      const u64 tasks = parts_of(segment_.length, division_of(job_, segment_.length).task_bits);
      for (u64 task = team().thread(); task < tasks; task += team().threads())
        nulls += job_.params.select.nulls_of_task[entry_.first_task + task];
    }
    nulls = team().sums(nulls).total;
    if (team().thread() == 0) job_.sink(kOutput).validity().write_null_count(segment_.index, nulls);
  }

  const Job job_;
  const BlockEntry entry_;
  const Segment segment_;
  const Keys keys_;
  Best best_;
  IndexList groups_;
  int nulls_ = 0;  // that this thread has met
};

}  // namespace segsort::select
