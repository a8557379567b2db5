// Two unsigned integers that count as one, for numbers that are too wide for any built-in type.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

template <class High, class Low>
struct Joined {
  Registers<High> high_part;
  Registers<Low> low_part;

  static SEGSORT_DEVICE Joined of(High high, Low low) {
    return {simt::bit_cast<Registers<High>>(high), simt::bit_cast<Registers<Low>>(low)};
  }

  SEGSORT_DEVICE High high() const { return simt::bit_cast<High>(high_part); }
  SEGSORT_DEVICE Low low() const { return simt::bit_cast<Low>(low_part); }

  SEGSORT_DEVICE bool operator==(const Joined& other) const { return high() == other.high() && low() == other.low(); }
  SEGSORT_DEVICE bool operator<(const Joined& other) const {
    return high() == other.high() ? low() < other.low() : high() < other.high();
  }
  SEGSORT_DEVICE Joined operator~() const { return of(~high(), ~low()); }
};

}  // namespace segsort
