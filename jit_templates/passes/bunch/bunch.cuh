// Picks the best few items of several short segments at once, as experts are routed. Each segment has a few lanes, at
// least one for each item that is wanted, and fits one tile. The bound is found as in passes/pick/picker.cuh.
#pragma once

#include "selection/key_tile.cuh"
#include "selection/output.cuh"
#include "selection/ranked.cuh"
#include "warp/least.cuh"

namespace segsort::bunch {

template <class Job>
class Bunch {
  static constexpr PickPolicy kPolicy = Job::kPolicy.pick;
  static constexpr int kLanes = kPolicy.bunch_lanes;

  using Keys = SegmentKeys<Job>;
  using Key = typename Keys::Key;
  using Words = RankedWords<typename Job::Order>;
  using Word = typename Words::Word;

 public:
  static constexpr int kSegments = kWarpSize / kLanes;
  static constexpr int kLongest = kLanes * kPolicy.rows;
  static_assert(kLongest <= 256);

  // For one warp: the positions of each segment's candidates, in any order.
  struct Storage {
    u8 positions[kSegments][kLongest];
  };

  // `segment` is that of this lane's group. None is empty, but some may keep nothing.
  SEGSORT_DEVICE Bunch(const Job& job, const Segment& segment, Storage& storage)
      : job_(job), segment_(segment), keys_(job, segment), positions_(storage.positions[lane_index() / kLanes]) {}

  SEGSORT_DEVICE void run() const {
    const int count = list<kPolicy.rows>(warp_max(u32(segment_.length)));
    const auto word_in = [&](int slot) {
      const u32 position = positions_[lesser(slot, count - 1)];
      const Word word = Words::of(keys_[position], position);
      return slot < count ? word : ~Word{};
    };
    // Each round keeps the better half of the words, and takes in as many more.
    Word best = word_in(lane_);
    const int most = warp_max(u32(count));
    int done = kLanes;
#pragma unroll 1
    do {
      best = word_in_group(sorted(best, word_in(done + lane_)), lane_);
      done += kLanes;
      if (done < most) simt::trace(Path::kBunchAnotherRound);
    } while (done < most);

    if constexpr (Job::kTraits.by_position) {
      Row<u32, 1> positions{lane_ < int(segment_.kept) ? Words::number_of(best) : ~0U};
      bitonic_sort<Unrolled::kYes>(positions, lane_, kLanes, kLanes);
      write_selected<false>(job_, segment_, Selected<Key>{lane_, positions[0], {}});
    } else {
      write_selected<true>(job_, segment_, Selected<Key>{lane_, Words::number_of(best), Words::key_of(best)});
    }
    simt::sync_warp();
  }

 private:
  template <class T>
  SEGSORT_DEVICE Row<T, 2> sorted(T a, T b) const {
    Row<T, 2> both{a, b};
    bitonic_sort<Unrolled::kYes>(both, lane_, kLanes, kLanes);
    return both;
  }

  template <class T>
  SEGSORT_DEVICE T word_in_group(const Row<T, 2>& words, int rank) const {
    return word_of_rank(words, 2 * first_lane_ + rank);
  }

  // Lists the keys up to a bound, and returns their count. No segment of the warp is longer than `longest`.
  template <int kRows>
  SEGSORT_DEVICE int list(int longest) const {
    if constexpr (kRows > kPolicy.fewest_rows) {
      if (longest <= kRows / 2 * kLanes) return list<kRows / 2>(longest);
    }
    using ThisTile = KeyTile<Job, kLanes, kRows>;
    const int length = int(segment_.length);
    const ThisTile tile(keys_, 0, length, lane_);
    const Row<Key, 2> minima = tile.minima();
    const Key bound = word_in_group(sorted(minima[0], minima[1]), greater(int(segment_.kept), 1) - 1);

    const int last_row = (length - 1) / kLanes;
    const u32 rows = low_bits(last_row + (ThisTile::offset_of(lane_, last_row) < length ? 1 : 0));
    u32 passing = tile.may_reach(bound) & rows;
    if (warp_max(u32(simt::popcount(passing))) > kLanes) {
      simt::trace(Path::kBunchManyTies);
      passing = (tile.below(bound) & rows) | enough_ties(tile.equal(bound) & rows);
    }

    const int through = warp_inclusive_sum(simt::popcount(passing), first_lane_ + lane_);
    const int before = through - simt::popcount(passing);
    const int before_group = shuffle(before, first_lane_);
#pragma unroll 1
    for (u8* next = positions_ + (before - before_group); passing != 0; passing &= passing - 1)
      *next++ = u8(ThisTile::offset_of(lane_, lowest_bit(passing)));
    simt::sync_warp();
    return shuffle(through, first_lane_ + kLanes - 1) - before_group;
  }

  // Once every lane has had a tie, later rows have none that is wanted.
  static SEGSORT_DEVICE u32 enough_ties(u32 ties) {
    u32 up_to_first = ties ^ (ties - 1);
#pragma unroll
    for (int mask = 1; mask < kLanes; mask *= 2) up_to_first |= simt::shuffle_xor(up_to_first, mask);
    return ties & up_to_first;
  }

  const Job job_;
  const Segment segment_;
  const Keys keys_;
  u8* positions_;
  int lane_ = lane_index() % kLanes;  // in its group
  int first_lane_ = lane_index() & -kLanes;
};

}  // namespace segsort::bunch
