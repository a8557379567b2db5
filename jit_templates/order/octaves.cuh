// Codes a key in 32 bits by its side of a centre and the log of its distance from that, as a float does around zero.
// Keys then keep their detail however far off some outliers or tails are. A code never contradicts a stable sort.
#pragma once

#include "order/encoding.cuh"
#include "thread/distance.cuh"

namespace segsort {

template <class Encoding>
class Octaves {
  using Key = typename Encoding::RadixKey;

 public:
  // A code's other bits say where it lies in its octave.
  static constexpr int kOctaveBits = 9;

  // For a whole warp, with a sample of the keys in each lane. The bounds differ, and all slots are below `slots`.
  SEGSORT_DEVICE Octaves(Encoding encoding, Key sample, Bounds<Key> bounds, int slots)
      : encoding_(encoding),
        bounds_(bounds),
        centre_(clamp<Key>(centre_of(sample, bounds), bounds.low + 1, bounds.high)),
        per_slot_(u32(simt::divide_roughly(0x1.ffp22F, float(slots)))) {}

  // The least key, the greatest and the centre are often frequent. The copies of each spread over an octave of their
  // own, by their slots. An empty slot shares the last.
  SEGSORT_DEVICE u32 operator()(Key scalar, Key key, int slot) const {
    const u32 below = key < centre_ ? ~0U : 0;
    const u32 among_copies = slot * per_slot_;
    u32 code = distance(scalar, key, below, among_copies) ^ below ^ kCentre;
    if constexpr (Encoding::kIsFloat) simt::set_if(key == centre_, code, kCentre + among_copies);
    simt::set_if(key == bounds_.low || key >= bounds_.high, code, among_copies | (~below & -kOctave));
    return code;
  }

 private:
  static constexpr u32 kOctave = 1U << (32 - kOctaveBits);
  static constexpr u32 kCentre = 1U << 31;

  // From the centre, as the bits of a float. `below` has all bits set for a key below the centre.
  SEGSORT_DEVICE u32 distance(Key scalar, Key key, u32 below, u32 among_copies) const {
    if constexpr (Encoding::kIsFloat) {
      const auto difference = float(Encoding::value_of(scalar) - Encoding::value_of(encoding_.decode(centre_)));
      return lesser(simt::bit_cast<u32>(simt::absolute(difference) + 0x1p-126F), kCentre - kOctave - 1);
    } else {
      // Small integers all have many copies, so the slot serves as a fraction of each.
      const auto flip = Key(i32(below));
      const float fraction = simt::bit_cast<float>(((among_copies ^ below) & (kOctave - 1)) | 0x3f800000U) - 1;
      const float whole = Distance<Key>::of((key - centre_) ^ flip);
      return simt::bit_cast<u32>(whole + fraction * Distance<Key>::kOne);
    }
  }

  // Where the samples are densest, if that is a frequent key or they are far from zero for their spread. Else zero.
  SEGSORT_DEVICE Key centre_of(Key sample, Bounds<Key> bounds) const {
    constexpr u32 kNoGap = 255;
    const Key zero = encoding_.encode(0);
    const auto gap_to = [&](Key other) { return u32(bit_width(sample < other ? other - sample : sample - other)); };
    const u32 inner = simt::ballot(bounds.low < sample && sample < bounds.high);
    const int lane = lane_index();
    u32 gap = kNoGap;  // in bits, to the nearer of two other samples
#pragma unroll
    for (int mask = 1; mask <= 2; ++mask) {
      const u32 to_other = gap_to(shuffle_xor(sample, mask));
      gap = (inner >> lane & inner >> (lane ^ mask) & 1) != 0 ? lesser(gap, to_other) : gap;
    }
    bool is_near = false;
    if constexpr (Encoding::kIsFloat) {
      is_near = gap + 2 <= Encoding::kMantissaBits;
    } else {
      is_near = gap + 3 <= gap_to(zero);
    }
    const bool are_near = 2 * simt::popcount(simt::ballot(is_near)) > simt::popcount(simt::ballot(gap != kNoGap));
    const u32 densest = simt::warp_min(gap * kWarpSize + lane);
    const Key there = broadcast(sample, int(densest % kWarpSize));
    return are_near || densest < kWarpSize ? there : zero;
  }

  Encoding encoding_;
  Bounds<Key> bounds_;
  Key centre_;
  u32 per_slot_;
};

}  // namespace segsort
