// Reductions and scans across a warp.
#pragma once

#include "thread/bits.cuh"
#include "thread/joined.cuh"

namespace segsort {

SEGSORT_DEVICE int lane_index() { return simt::thread_index() & (kWarpSize - 1); }

// How many of the lanes in the mask come before this one.
SEGSORT_DEVICE int count_before(u32 lanes, int lane) { return simt::popcount(lanes & ((1U << lane) - 1)); }

template <class T>
SEGSORT_DEVICE T warp_min(T value) {
  if constexpr (sizeof(T) == 4) {
    return simt::warp_min(value);
  } else {
    using Half = Unsigned<sizeof(T) / 2>;
    constexpr int kHalfBits = 8 * sizeof(Half);
    const Half upper = warp_min(Half(value >> kHalfBits));
    const Half lower = warp_min(Half(value >> kHalfBits) == upper ? Half(value) : ~Half{0});
    return T{upper} << kHalfBits | lower;
  }
}

template <class High, class Low>
SEGSORT_DEVICE Joined<High, Low> warp_min(Joined<High, Low> value) {
  const High high = warp_min(value.high());
  return Joined<High, Low>::of(high, warp_min(value.high() == high ? value.low() : ~Low{}));
}

template <class T>
SEGSORT_DEVICE T warp_max(T value) {
  return ~warp_min(T(~value));
}

// In three parts, whose sums fit 32 bits.
SEGSORT_DEVICE u64 warp_sum(u64 value) {
  const auto part = [&](int shift) { return u64{simt::warp_sum(u32(value >> shift) & low_bits(22))} << shift; };
  return part(0) + part(22) + part(44);
}

// Replaces each of its words by change(word).
template <class T>
SEGSORT_DEVICE T by_words(const T& value, auto change) {
  auto words = simt::bit_cast<Registers<T>>(value);
#pragma unroll
  for (u32& word : words.at) word = change(word);
  return simt::bit_cast<T>(words);
}

template <class T>
SEGSORT_DEVICE T warp_or(T value) {
  return by_words(value, [](u32 word) { return simt::warp_or(word); });
}

// All lanes name the same one.
template <class T>
SEGSORT_DEVICE T broadcast(const T& value, int from_lane) {
  return by_words(value, [&](u32 word) { return simt::broadcast(word, from_lane); });
}

// Each lane may name another.
template <class T>
SEGSORT_DEVICE T shuffle(const T& value, int from_lane) {
  return by_words(value, [&](u32 word) { return simt::shuffle(word, from_lane); });
}

template <class T>
SEGSORT_DEVICE T shuffle_xor(const T& value, int mask) {
  return by_words(value, [&](u32 word) { return simt::shuffle_xor(word, mask); });
}

// Calls visit(lane), with the whole warp, for each lane whose predicate holds.
template <class Visit>
SEGSORT_DEVICE void for_each_lane_where(bool predicate, Visit visit) {
  for (u32 lanes = simt::ballot(predicate); lanes != 0; lanes &= lanes - 1) visit(lowest_bit(lanes));
}

// For how many indices below `count`, at most 2^15, the predicate holds. Those come first.
template <class Predicate>
SEGSORT_DEVICE int count_in_warp(int count, Predicate holds) {
  int found = 0;
#pragma unroll 1
  for (int step = count < 32 ? 1 : count < 1024 ? 32 : 1024; step > 0; step /= kWarpSize) {
    const int index = found + (lane_index() + 1) * step - 1;
    found += step * simt::popcount(simt::ballot(index < count && holds(index)));
  }
  return found;
}

template <class T>
SEGSORT_DEVICE T warp_inclusive_sum(T value, int lane) {
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    if constexpr (sizeof(T) == 4) {
      value = T(simt::add_from_before(u32(value), distance));
    } else {
      const T before = T{simt::shuffle_up(u32(value >> 32), distance)} << 32 | simt::shuffle_up(u32(value), distance);
      if (lane >= distance) value += before;
    }
  }
  return value;
}

}  // namespace segsort
