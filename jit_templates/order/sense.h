// Which way keys are ordered. For many builds that is data, so that their kernels serve either direction.
#pragma once

#include "description.h"

namespace segsort {

struct Sense {
  u64 flip;           // the bits that the direction and an integer's sign invert; of 128, the upper ones
  bool nan_is_least;  // of the numbers, and so first if they ascend
  bool nulls_come_first;

  static constexpr Sense of(int size, bool is_signed, bool descending, NanOrder nans = {}, NullOrder nulls = {}) {
    const u64 sign = u64{1} << (8 * lesser(size, 8) - 1);
    const bool follows_direction = nans == NanOrder::kGreatest || nans == NanOrder::kTotalOrder;
    return {(is_signed ? sign : 0) ^ (descending ? sign | (sign - 1) : 0),
            !follows_direction && (nans == NanOrder::kFirst) != descending, nulls == NullOrder::kFirst};
  }
};

// An encoding is given one of these three, which differ in how much the compiler knows.
struct GivenSense {
  static constexpr bool kKnowsFlip = false;
  static constexpr bool kKnowsNans = false;

  Sense given;

  constexpr u64 flip() const { return given.flip; }
  constexpr bool nan_is_least() const { return given.nan_is_least; }
};

template <bool kNanIsLeast>
struct GivenDirection : GivenSense {
  static constexpr bool kKnowsNans = true;

  static constexpr bool nan_is_least() { return kNanIsLeast; }
};

template <u64 kFlip, bool kNanIsLeast>
struct FixedSense : GivenDirection<kNanIsLeast> {
  static constexpr bool kKnowsFlip = true;

  static constexpr u64 flip() { return kFlip; }
};

template <class Encoding>
constexpr Encoding encoding_for(const Sense& sense) {
  Encoding encoding{};
  encoding.given = sense;
  return encoding;
}

}  // namespace segsort
