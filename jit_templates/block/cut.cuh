// Finds where to cut a sequence of keys, so that only its least are left. A histogram over the keys' bounds tells which
// bin the cut is in, and that bin is the next round's range. Outliers thus cost one round, and ties end the search.
//
// A sequence is read in packets of neighbouring keys, and has:
//   Key, Packet
//   kItems, kInFlight   the keys of a packet, and the packets that a thread should load at once
//   packets             their count
//   load(index)         a packet
//   keys_of(packet)     a Row of its keys
#pragma once

#include "block/team.cuh"
#include "thread/row.cuh"

namespace segsort {

// It leaves the keys below `key`, and the first `ties` of those that equal it.
template <class Key>
struct Cut {
  Key key;
  int ties;
};

// The sequence of the keys in an array.
template <class KeyType, int kLoads>
struct KeyArray {
  using Key = KeyType;
  using Packet = Key;
  static constexpr int kItems = 1;
  static constexpr int kInFlight = kLoads;

  const Key* keys;
  int packets;

  SEGSORT_DEVICE Key load(int index) const { return keys[index]; }
  static SEGSORT_DEVICE Row<Key, 1> keys_of(Key key) { return {key}; }
};

// Divides a range of keys into at most 2^bits bins of one width.
template <class Key>
class Bins {
 public:
  SEGSORT_DEVICE Bins(Bounds<Key> range, int bits)
      : range_(range), shift_(greater(bit_width(Key(range.high - range.low)) - bits, 0)) {}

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
};

// Some thread calls visit(key) for each key between the bounds.
template <class Keys, class Visit>
SEGSORT_DEVICE void for_each_key_within(const Team& team, const Keys& keys, Bounds<typename Keys::Key> bounds,
                                        Visit visit) {
#pragma unroll 1
  for (int first = team.thread(); first < keys.packets; first += Keys::kInFlight * team.threads()) {
    typename Keys::Packet packets[Keys::kInFlight];
#pragma unroll
    for (int i = 0; i < Keys::kInFlight; ++i)
      packets[i] = keys.load(lesser(first + i * team.threads(), keys.packets - 1));
#pragma unroll
    for (int i = 0; i < Keys::kInFlight; ++i) {
      const bool exists = first + i * team.threads() < keys.packets;
      const auto row = keys.keys_of(packets[i]);
#pragma unroll
      for (const auto& key : row.at) {
        if (exists && !(key < bounds.low) && !(bounds.high < key)) visit(key);
      }
    }
  }
}

// A cut that leaves from `fewest` to `most` keys. There must be at least `fewest`, and that at least 1. The team has a
// power of two of warps.
template <class Keys, class Key = typename Keys::Key>
SEGSORT_DEVICE Cut<Key> find_cut(const Team& team, const Keys& keys, int fewest, int most, Histogram histogram) {
  u32* own_counts = histogram.counts + Histogram::kBinsPerThread * team.thread();
  Bounds<Key> range{Key{}, ~Key{}};
  for (int before = 0;;) {
    Bounds<Key> met{~Key{}, Key{}};
    for_each_key_within(team, keys, range, [&](Key key) { met = {lesser(met.low, key), greater(met.high, key)}; });
    Histogram::Counts{}.store(own_counts);
    range = team.combine(met);
    if (simt::uniform(range.low == range.high) != 0) return {range.low, fewest - before};

    const Bins<Key> bins(range, ceil_log2(Histogram::kBinsPerThread * team.threads()));
    for_each_key_within(team, keys, range, [&](Key key) { simt::atomic_add(histogram.counts + bins.bin_of(key), 1U); });
    team.sync();

    const auto counts = Histogram::Counts::load(own_counts);
    int total = 0;
#pragma unroll
    for (const u32 count : counts.at) total += int(count);
    int passed = before + team.exclusive_sum(total);
    if (passed < fewest && fewest <= passed + total) {
      u32 bin = 0;
      for (; passed + int(own_counts[bin]) < fewest; ++bin) passed += int(own_counts[bin]);
      *histogram.verdict = {Histogram::kBinsPerThread * team.thread() + bin, passed, passed + int(own_counts[bin])};
    }
    team.sync();

    const Histogram::Verdict verdict = *histogram.verdict;
    range = bins.bounds_of(verdict.bin);
    if (simt::uniform(verdict.through) <= most) return {range.high, most};
    simt::trace("cut: another round");
    before = simt::uniform(verdict.before);
  }
}

}  // namespace segsort
