// Small numbers that are packed into one key have a run of bits between them that all keys share. Without that run,
// they spread as evenly as the numbers themselves.
#pragma once

#include "block/slots.cuh"

namespace segsort {

template <class Key>
class SharedBits {
 public:
  // Removes nothing.
  SharedBits() = default;

  // Each warp gives the same samples, which only suggest where to look. key_in(slot) gives the key in a slot of this
  // thread's stripe, or for an empty one any of the tile's. It may hold barriers.
  template <int kItems, int kSamples, class KeyIn>
  static SEGSORT_DEVICE SharedBits find(const Team& team, const Stripe<Key, kSamples>& samples, KeyIn key_in) {
    const Key field = lowest_field(samples);
    if (simt::uniform(field == ~Key{0} ? 1 : 0) != 0) return {};
    Bounds<Key> bounds{field, 0};
    loop_over_slots<kItems>(team, [&](Slot slot) {
      const Key number = key_in(slot) & field;
      bounds = {lesser(bounds.low, number), greater(bounds.high, number)};
    });
    team.sync();
    bounds = team.combine(bounds);
    const int varying = bit_width(bounds.low ^ bounds.high);
    if (varying < bit_width(field)) simt::trace(Path::kSharedBitsRemoved);
    return {(Key{1} << varying) - 1, bit_width(field) - varying};
  }

  // This keeps the order of the tile's keys, and keeps them apart.
  SEGSORT_DEVICE Key removed_from(Key key) const { return (key >> count_ & ~below_) | (key & below_); }

 private:
  SEGSORT_DEVICE SharedBits(Key below, int count) : below_(below), count_(count) {}

  // A mask of the bits under the second number, if at least four that no sample varies come before it. Else all bits.
  template <int kSamples>
  static SEGSORT_DEVICE Key lowest_field(const Stripe<Key, kSamples>& samples) {
    const Key first = broadcast(samples[0], 0);
    Key varying = 0;
#pragma unroll
    for (const Key sample : samples.at) varying |= sample ^ first;
#pragma unroll
    for (int mask = 1; mask < kWarpSize; mask *= 2) varying |= shuffle_xor(varying, mask);
    const Key starts = varying & ~(varying << 1 | varying << 2 | varying << 3 | varying << 4);
    const Key later_starts = starts & (starts - 1);
    return (later_starts & -later_starts) - 1;
  }

  Key below_ = 0;
  int count_ = 0;
};

}  // namespace segsort
