// Finds where to cut a sequence of keys, so that only its least are left. A histogram over the keys' bounds tells which
// bin the cut is in, and that bin is the next round's range. Outliers thus cost one round, and ties end the search.
#pragma once

#include "block/sequences.cuh"

namespace segsort {

inline constexpr int kAllTies = 1 << 30;

// It leaves the keys below `key`, and the first `ties` of those that equal it.
template <class Key>
struct Cut {
  Key key;
  int ties;
};

// Divides a range of keys into at most 2^bits bins of one width.
template <class Key>
class Bins {
 public:
  SEGSORT_DEVICE Bins(Bounds<Key> range, int bits)
      : range_(range), shift_(greater(bit_width(Key(range.high - range.low)) - bits, 0)) {}

  SEGSORT_DEVICE bool hold(Key key) const { return key - range_.low <= range_.high - range_.low; }
  SEGSORT_DEVICE u32 bin_of(Key key) const { return u32((key - range_.low) >> shift_); }

  SEGSORT_DEVICE Bounds<Key> bounds_of(u32 bin) const {
    const Key low = range_.low + (Key{bin} << shift_);
    return {low, low + lesser<Key>((Key{1} << shift_) - 1, range_.high - low)};
  }

 private:
  Bounds<Key> range_;
  int shift_;
};

// By the high parts while those differ, and then by the low ones.
template <class High, class Low>
class Bins<Joined<High, Low>> {
  using Key = Joined<High, Low>;

 public:
  SEGSORT_DEVICE Bins(Bounds<Key> range, int bits)
      : range_(range),
        highs_({range.low.high(), range.high.high()}, bits),
        lows_({range.low.low(), range.high.low()}, bits) {}

  SEGSORT_DEVICE bool hold(Key key) const { return !(key < range_.low) && !(range_.high < key); }
  SEGSORT_DEVICE u32 bin_of(Key key) const { return by_highs() ? highs_.bin_of(key.high()) : lows_.bin_of(key.low()); }

  SEGSORT_DEVICE Bounds<Key> bounds_of(u32 bin) const {
    const Bounds<High> highs = highs_.bounds_of(by_highs() ? bin : 0);
    const Bounds<Low> lows = by_highs() ? Bounds<Low>{0, ~Low{0}} : lows_.bounds_of(bin);
    return {greater(Key::of(highs.low, lows.low), range_.low), lesser(Key::of(highs.high, lows.high), range_.high)};
  }

 private:
  SEGSORT_DEVICE bool by_highs() const { return range_.low.high() != range_.high.high(); }

  Bounds<Key> range_;
  Bins<High> highs_;
  Bins<Low> lows_;
};

// A team's shared memory for find_cut().
struct Histogram {
  static constexpr int kBinsPerThread = 4;
  using Counts = Row<u32, kBinsPerThread>;

  // The bin of the cut, and the count of the keys before it and up to its end.
  struct alignas(16) Verdict {
    u32 bin;
    int before;
    int through;
    u32 uncounted;
  };

  // For all teams of a block.
  template <int kThreads>
  struct Storage {
    alignas(Counts) u32 counts[kThreads * kBinsPerThread];
    Verdict verdicts[kThreads / kWarpSize];

    SEGSORT_DEVICE Histogram of_team(int first_warp) {
      return {counts + first_warp * kWarpSize * kBinsPerThread, verdicts + first_warp};
    }
  };

  u32* counts;  // free for other uses between two cuts
  Verdict* verdict;

  SEGSORT_DEVICE void clear(const Team& team) const { Counts{}.store(counts + kBinsPerThread * team.thread()); }

  // Counting elsewhere is quicker than a branch.
  SEGSORT_DEVICE void count_if(bool condition, u32 bin) const {
    simt::atomic_add(condition ? counts + bin : &verdict->uncounted, 1U);
  }

  // The bin in which the counts, with so many keys before them, reach `fewest`. It leaves the counts cleared.
  SEGSORT_DEVICE Verdict find_bin(const Team& team, int before, int fewest) const {
    team.sync();
    const auto own = Counts::load(counts + kBinsPerThread * team.thread());
    clear(team);
    int total = 0;
#pragma unroll
    for (const u32 count : own.at) total += int(count);
    int passed = before + team.exclusive_sum(total);
#pragma unroll
    for (int i = 0; i < kBinsPerThread; passed += int(own[i++])) {
      if (u32(fewest - 1 - passed) < own[i])
        *verdict = {u32(kBinsPerThread * team.thread() + i), passed, passed + int(own[i])};
    }
    team.sync();
    return {verdict->bin, simt::uniform(verdict->before), simt::uniform(verdict->through)};
  }
};

// Bounds that hold at least the `fewest` least keys. If there are as many packets, the least of each will do.
template <class Keys, class Key = typename Keys::Key>
SEGSORT_DEVICE Bounds<Key> bounds_of_least(const Team& team, const Keys& keys, int fewest) {
  Bounds<Key> met{~Key{}, Key{}};
  for_each_row(team, keys, [&](const auto& row, bool /*is_new*/) {
    const Key least = least_in(row);
    met = {lesser(met.low, least), greater(met.high, keys.packets >= fewest ? least : greatest_in(row))};
  });
  return team.combine(met);
}

template <class Keys, class Key>
SEGSORT_DEVICE Bounds<Key> bounds_within(const Team& team, const Keys& keys, Bounds<Key> range) {
  Bounds<Key> met{~Key{}, Key{}};
  for_each_row(team, keys, [&](const auto& row, bool /*is_new*/) {
#pragma unroll
    for (const Key& key : row.at) {
      if (!(key < range.low) && !(range.high < key)) met = {lesser(met.low, key), greater(met.high, key)};
    }
  });
  return team.combine(met);
}

// A cut that leaves from `fewest` to `most` keys. There must be at least `fewest`, and that at least 1. The team has a
// power of two of warps.
template <class Keys, class Key = typename Keys::Key>
SEGSORT_DEVICE Cut<Key> find_cut(const Team& team, const Keys& keys, int fewest, int most, Histogram histogram) {
  histogram.clear(team);
  Bounds<Key> range = bounds_of_least(team, keys, fewest);
  int before = 0;
  for (int last_in_bin = 0; simt::uniform(range.low == range.high) == 0;) {
    const Bins<Key> bins(range, ceil_log2(Histogram::kBinsPerThread * team.threads()));
    for_each_row(team, keys, [&](const auto& row, bool is_new) {
#pragma unroll
      for (const Key& key : row.at) histogram.count_if(is_new && bins.hold(key), bins.bin_of(key));
    });
    const Histogram::Verdict verdict = histogram.find_bin(team, before, fewest);
    range = bins.bounds_of(verdict.bin);
    if (verdict.through <= most) return {range.high, kAllTies};
    simt::trace(Path::kCutAnotherRound);
    before = verdict.before;

    // The keys of a crowded bin, or of one that a round has failed to split, may lie much closer than its bounds.
    const int in_bin = verdict.through - before;
    if ((in_bin > team.threads() || in_bin == last_in_bin) && simt::uniform(range.low == range.high) == 0)
      range = bounds_within(team, keys, range);
    last_in_bin = in_bin;
  }
  return {range.low, fewest - before};
}

}  // namespace segsort
