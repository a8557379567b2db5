// Bare floats are sorted as their radix keys, in which both zeros are alike, and all NaNs. If there are such twins,
// they are put apart at the places that a stable sort gives them.
#pragma once

#include "tile/word_sort.cuh"

namespace segsort {

// For the empty slots of short segments.
template <class Encoding>
SEGSORT_DEVICE u32 last_that_is_no_twin(Encoding encoding) {
  if constexpr (Encoding::kSharesRadixKeys) return encoding.last_number();
  return encoding.last_scalar();
}

// For a warp whose words are the sorted keys of short segments, and whose lanes still have their rows of the input.
template <class Encoding, class Io>
SEGSORT_DEVICE void put_back_twins(Encoding encoding, const Io& io, const Row<u32, Io::kItems>& scalars) {
  const Team& team = io.tile.team;
  const auto count = [&](auto holds) {
    u32 found = 0;
#pragma unroll
    for (const u32 scalar : scalars.at) simt::add_if(holds(scalar), found, 1U);
    return found;
  };
  const auto put = [&](auto holds, u32 place) {
    simt::trace(Path::kTwinsPutBack);
#pragma unroll
    for (const u32 scalar : scalars.at) {
      if (holds(scalar)) io.tile.words[place++] = scalar;
    }
    team.sync();
  };
  bool has_zero = false;
  bool has_nan = false;
#pragma unroll
  for (const u32 scalar : scalars.at) {
    has_zero |= scalar == encoding.twin_zero();
    has_nan |= Encoding::is_nan(scalar);
  }
  if (simt::ballot(has_zero) != 0) [[unlikely]] {
    const auto is_zero = [](u32 scalar) { return scalar % Encoding::kSignBit == 0; };
    const u32 lower = count([&](u32 scalar) { return encoding.encode(scalar) < encoding.encode(0); });
    const Sums<int> sums = io.layout.sums(team, int(lower << 16 | count(is_zero)));
    put(is_zero, io.layout.sequence(team).begin + (sums.total >> 16) + u16(sums.before));
  }
  if (simt::ballot(has_nan) != 0) [[unlikely]] {
    const auto is_nan = [](u32 scalar) { return Encoding::is_nan(scalar); };
    const Sequence all = io.layout.sequence(team);
    const Sums<int> sums = io.layout.sums(team, int(count(is_nan)));
    put(is_nan, (encoding.nan() == 0 ? all.begin : all.end - sums.total) + sums.before);
  }
}

// Those of a piece wait in the tile, and are written from there.
template <class Order, class Io>
class Twins {
  using Encoding = typename Order::Encoding;
  static constexpr int kItems = Io::kItems;
  using Scalars = Stripe<u32, kItems>;

 public:
  // It holds barriers. Empty slots have no zeros, and are not in the bounds.
  SEGSORT_DEVICE void set_aside(Encoding encoding, const Io& io, const Scalars& scalars, Bounds<u32> bounds) {
    const Team& team = io.tile.team;
    bool has_zero = false;
#pragma unroll
    for (const u32 scalar : scalars.at) has_zero |= scalar == encoding.twin_zero();
    const bool has_zeros = team.any(has_zero);
    const bool has_nans = simt::uniform(Encoding::has_nans(bounds) ? 1 : 0) != 0;
    kinds_ = (has_zeros ? kZeros : 0) | (has_nans ? kNans : 0);
    if (has_zeros) [[unlikely]] {
      const u32 zeros = slots_where(
          io, [&](u32 scalar) { return scalar % Encoding::kSignBit == 0; }, scalars);
      const u32 lower = slots_where(
          io, [&](u32 scalar) { return encoding.encode(scalar) < encoding.encode(0); }, scalars);
      const Sums<u32> sums = team.sums<u32>(simt::popcount(lower) << 16 | simt::popcount(zeros));
      place(io, scalars, zeros, (sums.total >> 16) + u16(sums.before));
    }
    if (has_nans) [[unlikely]] {
      const u32 nans = slots_where(
          io, [&](u32 scalar) { return Encoding::is_nan(scalar); }, scalars);
      const Sums<u32> sums = team.sums<u32>(simt::popcount(nans));
      place(io, scalars, nans, (encoding.nan() == 0 ? 0 : io.layout.length - sums.total) + sums.before);
    }
  }

  // Ends a sort of whole radix keys.
  SEGSORT_DEVICE void write(const WordSort<Order, Io>& steps, const Io& io) const {
    if (kinds_ == 0) [[likely]]
      return steps.write_words_as_keys();
    const Encoding encoding = steps.encoding();
    const u32 of_zeros = (kinds_ & kZeros) != 0 ? encoding.encode(0) : encoding.nan();
    io.write_keys_as([&](int slot) {
      const u32 word = io.tile.words[slot];
      return word == of_zeros || word == encoding.nan() ? io.tile.keys[slot] : encoding.decode(word);
    });
  }

 private:
  enum Kind { kZeros = 1, kNans = 2 };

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
