// Bare floats are sorted as their radix keys, in which both zeros are alike, and all NaNs. A piece that has such twins
// first puts them in the tile, at the places that a stable sort gives them, and in the end writes them from there.
#pragma once

#include "tile/word_sort.cuh"

namespace segsort {

// These two serve the sort of short segments, which takes another way if there are twins. The first is for its empty
// slots.
template <class Encoding>
SEGSORT_DEVICE u32 last_that_is_no_twin() {
  if constexpr (Encoding::kSharesRadixKeys)
    return Encoding::kInfinity | (Encoding::kDescending ? Encoding::kSignBit : 0);
  return Encoding::last_scalar();
}

template <class Encoding>
SEGSORT_DEVICE bool has_twin(const auto& scalars) {
  bool found = false;
  if constexpr (Encoding::kSharesRadixKeys) {
#pragma unroll
    for (const u32 scalar : scalars.at) found |= scalar == Encoding::twin_zero() || Encoding::is_nan(scalar);
  }
  return found;
}

template <class Order, class Io>
class Twins {
  using Encoding = typename Order::Encoding;
  static constexpr int kItems = Io::kItems;
  using Scalars = Stripe<u32, kItems>;

 public:
  // It holds barriers. Empty slots have no zeros, and are not in the bounds.
  SEGSORT_DEVICE void set_aside(const Io& io, const Scalars& scalars, Bounds<u32> bounds) {
    const Team& team = io.tile.team;
    bool has_zero = false;
#pragma unroll
    for (const u32 scalar : scalars.at) has_zero |= scalar == Encoding::twin_zero();
    const bool has_zeros = team.any(has_zero);
    const bool has_nans = simt::uniform(Encoding::has_nans(bounds) ? 1 : 0) != 0;
    kinds_ = (has_zeros ? kZeros : 0) | (has_nans ? kNans : 0);
    if (has_zeros) [[unlikely]] {
      const u32 zeros = slots_where(
          io, [&](u32 scalar) { return scalar % Encoding::kSignBit == 0; }, scalars);
      const u32 lower = slots_where(
          io, [&](u32 scalar) { return Encoding::encode(scalar) < zero(); }, scalars);
      const Sums<u32> sums = team.sums<u32>(simt::popcount(lower) << 16 | simt::popcount(zeros));
      place(io, scalars, zeros, (sums.total >> 16) + u16(sums.before));
    }
    if (has_nans) [[unlikely]] {
      const u32 nans = slots_where(
          io, [&](u32 scalar) { return Encoding::is_nan(scalar); }, scalars);
      const Sums<u32> sums = team.sums<u32>(simt::popcount(nans));
      place(io, scalars, nans, (nan() == 0 ? 0 : io.layout.length - sums.total) + sums.before);
    }
  }

  // Ends a sort of whole radix keys.
  SEGSORT_DEVICE void write(const WordSort<Order, Io>& steps, const Io& io) const {
    if (kinds_ == 0) [[likely]]
      return steps.write_words_as_keys();
    const u32 of_zeros = (kinds_ & kZeros) != 0 ? zero() : nan();
    io.write_keys_as([&](int slot) {
      const u32 word = io.tile.words[slot];
      return word == of_zeros || word == nan() ? io.tile.keys[slot] : Encoding::decode(word);
    });
  }

 private:
  enum Kind { kZeros = 1, kNans = 2 };

  // Their radix keys.
  static SEGSORT_DEVICE u32 zero() { return Encoding::encode(0); }
  static SEGSORT_DEVICE u32 nan() { return Encoding::is_last_if_nan(0) ? Encoding::kGreatest : 0; }

  // A bit for each slot of the stripe whose key it holds for.
  static SEGSORT_DEVICE u32 slots_where(const Io& io, auto predicate, const Scalars& scalars) {
    u32 slots = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) simt::add_if(predicate(scalars[i]), slots, 1U << i);
    const int held = ceil_div(io.layout.length - first_of_stripe<kItems>(io.tile.team), kWarpSize);
    return slots & low_bits(clamp(held, 0, kItems));
  }

  // The first lane says where the warp's start. It ends with a barrier.
  static SEGSORT_DEVICE void place(const Io& io, const Scalars& scalars, u32 slots, u32 start) {
    simt::trace(Path::kTwinsSetAside);
    if (simt::ballot(slots != 0) != 0) {
      u32 next = broadcast(start, 0);
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        const u32 lanes = simt::ballot(simt::has_bit(slots, i));
        if (simt::has_bit(slots, i)) io.tile.keys[next + count_before(lanes, lane_index())] = scalars[i];
        next += simt::popcount(lanes);
      }
    }
    io.tile.team.sync();
  }

  int kinds_ = 0;
};

// For keys that have none.
struct NoTwins {
  static SEGSORT_DEVICE void set_aside(const auto&... /*as_for_twins*/) {}
  static SEGSORT_DEVICE void write(const auto& steps, const auto& /*io*/) { steps.write_words_as_keys(); }
};

}  // namespace segsort
