// A crowd is a bucket with many keys. Copies of one key do little harm, but different keys must be spread anew.
#pragma once

#include "block/histogram.cuh"
#include "block/occupancy.cuh"
#include "block/tuning.h"
#include "thread/distance.cuh"

namespace segsort {

// `starts` has where each bucket starts, and has passed a barrier. key_in(slot) gives the radix key in a slot of this
// thread's stripe, or any key for an empty one.
template <CrowdTuning kTuning, int kItems, class Encoding, class KeyIn>
class Crowds {
  using Words = Row<u32, kItems>;
  using Key = typename Encoding::RadixKey;
  static constexpr int kKeyWords = sizeof(Key) / 4;

 public:
  SEGSORT_DEVICE Crowds(const Team& team, u32* starts, KeyIn key_in) : team_(team), starts_(starts), key_in_(key_in) {}

  // Whether a sample finds different keys in those of the first `wanted` buckets that have more than are `tolerated`.
  // Each sampled key leaves a hash above its bucket's start, where the next one sees it. It ends with a barrier.
  SEGSORT_DEVICE bool are_mixed(const Words& buckets, int wanted, int tolerated) const {
    constexpr int kSamples = 2;
    u32* sampled[kSamples];
    bool differs = false;
#pragma unroll
    for (int i = 0; i < kSamples; ++i) {
      const u32 bucket = sample(i, [&](Slot slot) { return buckets[slot.item]; });
      const u32 hash = hash_of(sample(i, key_in_));
      sampled[i] = start_of(bucket);
      const u32 entry = simt::atomic_or(sampled[i], hash << 16);
      const int size = u16(simt::atomic_or(sampled[i] + 1, 0) - entry);
      differs |= size > tolerated && bucket < bucket_at(starts_, wanted) && entry >> 16 != 0 && entry >> 16 != hash;
    }
    const bool mixed = team_.any(differs);
#pragma unroll
    for (u32* entry : sampled) simt::atomic_and(entry, 0xffff);
    team_.sync();
    return mixed;
  }

  // Turns the buckets into codes, in which each has a range by its size. One of its keys serves as a pivot: the copies
  // of that go by their slots, and other keys by their side of it and the log of their distance. It overwrites the
  // starts.
  SEGSORT_DEVICE void zoom(Words& buckets, const auto& occupancy, auto bounds) const {
    simt::trace(Path::kCrowdsZoom);
    Words& ranges = buckets;  // the start above the size
#pragma unroll
    for (int i = 0; i < kItems; ++i) ranges[i] = start_of(buckets[i])[0] * 0xffff + start_of(buckets[i])[1];
    set_empty(team_, occupancy, ranges, index_of_empty<kItems>(team_, occupancy.keys) << 16 | 1);
    team_.sync();
    elect_pivots(ranges);
    team_.sync();

    const Bounds<Key> ends = bounds();  // where keys that saturate are densest
    const auto unit = u32(simt::divide_roughly(0x1.fep31F, float(occupancy.keys)));
    const auto per_slot = u32(simt::divide_roughly(0x1.fep29F, float(slots())));
    for_each_slot<kItems>(team_, [&](Slot slot) {
      const u32 start = ranges[slot.item] >> 16;
      const u32 size = u16(ranges[slot.item]);
      Key pivot = pivot_at(start);
      set_if(start == 0, pivot, ends.low);
      set_if(int(start + size) == occupancy.keys, pivot, ends.high);
      const u32 fraction = fraction_around(key_in_(slot), pivot, slot * per_slot);
      ranges[slot.item] = start * unit + simt::multiply_high(fraction, size * unit);
    });
  }

 private:
  SEGSORT_DEVICE int slots() const { return team_.threads() * kItems; }

  // The next start follows it. The last bucket is for no key.
  SEGSORT_DEVICE u32* start_of(u32 bucket) const { return counter_of(lesser(bucket, bucket_at(starts_, slots() - 2))); }

  // Neighbouring lanes take different items, so that no long run of slots is passed over.
  SEGSORT_DEVICE auto sample(int number, auto value_in) const {
    const int first = first_of_stripe<kItems>(team_);
    const auto of = [&](int i) { return value_in(Slot{first, (2 * i + number) * kItems / 8}); };
    auto value = of(0);
#pragma unroll
    for (int i = 1; i < 4; ++i) set_if(first % 4 == i, value, of(i));
    return value;
  }

  // Of 16 bits, and never 0.
  static SEGSORT_DEVICE u32 hash_of(Key key) {
    u32 hash = 0;
#pragma unroll
    for (const u32 part : simt::bit_cast<Registers<Key>>(key).at) hash = (hash + (part ^ part >> 16)) * 0x9e3779b1U;
    return hash >> 16 | 1;
  }

  // A bucket's first places take a key of it, or parts of several. Whatever they hold, all its keys see the same
  // pivot, which keeps them in order. Lanes that write to one place wait for each other, so in a crowd most write to
  // later ones.
  SEGSORT_DEVICE void elect_pivots(const Words& ranges) const {
    static_assert(kTuning.all_vote_below >= 2 * kKeyWords + kWarpSize);
    const int lane = lane_index();
    const u32 in_crowd = lane % kTuning.voters_one_in == 0 ? 0 : kKeyWords + lane;
    for_each_slot<kItems>(team_, [&](Slot slot) {
      const u32 size = u16(ranges[slot.item]);
      u32* first = starts_ + (ranges[slot.item] >> 16) + (size >= kTuning.all_vote_below ? in_crowd : 0);
      const auto parts = simt::bit_cast<Registers<Key>>(key_in_(slot));
#pragma unroll
      for (int i = 0; i < kKeyWords; ++i) simt::atomic_store(first + (i < int(size) ? i : 0), parts.at[i]);
    });
  }

  SEGSORT_DEVICE Key pivot_at(u32 start) const {
    const u32* first = starts_ + (kKeyWords > 1 ? lesser<u32>(start, slots() - kKeyWords) : start);
    Registers<Key> parts;
#pragma unroll
    for (int i = 0; i < kKeyWords; ++i) parts.at[i] = first[i];
    return simt::bit_cast<Key>(parts);
  }

  // The radix keys of small floats of either sign are far apart, so each sign has a half, and the pivot is mirrored.
  static SEGSORT_DEVICE u32 fraction_around(Key key, Key pivot, u32 among_copies) {
    if constexpr (!Encoding::kIsFloat) return fraction_of(key, pivot, among_copies);
    const Key mirrored = (key ^ pivot) >= Encoding::kSignBit ? pivot ^ Encoding::kGreatest : pivot;
    return u32(key >> (Encoding::kBits - 1)) << 31 | fraction_of(key, mirrored, among_copies) >> 1;
  }

  // Copies of the pivot have the middle quarter, and `among_copies` is below that width.
  static SEGSORT_DEVICE u32 fraction_of(Key key, Key pivot, u32 among_copies) {
    constexpr u32 kMiddle = 1U << 31;
    constexpr u32 kHalfOfCopies = 0x1ff00000;
    constexpr u32 kStretch = 6 / kKeyWords;  // the octaves of a key's bits then fill the rest
    const u32 below = key < pivot ? ~0U : 0;
    const float distance = Distance<Key>::of(key < pivot ? pivot - key : key - pivot);
    const u32 octaves = simt::bit_cast<u32>(distance) - simt::bit_cast<u32>(Distance<Key>::kOne);
    u32 fraction = (octaves * kStretch + kHalfOfCopies) ^ below ^ kMiddle;
    simt::set_if(key == pivot, fraction, kMiddle - kHalfOfCopies + among_copies);
    return fraction;
  }

  Team team_;
  u32* starts_;
  KeyIn key_in_;
};

}  // namespace segsort
