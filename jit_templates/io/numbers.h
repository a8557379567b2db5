// An array of the caller's whose type is known only at run time.
#pragma once

#include "simt/scalar.h"

namespace segsort {

struct Numbers {
  enum Kind : u32 { kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF16, kBf16, kF32, kF64 };

  const void* array;
  Kind kind;

  [[nodiscard]] constexpr bool are_floats() const { return kind >= kF16; }

  [[nodiscard]] SEGSORT_DEVICE u64 integer_at(i64 index) const {
    if (kind >= kI64) return static_cast<const u64*>(array)[index];
    const u64 bits = kind >= kI32   ? static_cast<const u32*>(array)[index]
                     : kind >= kI16 ? static_cast<const u16*>(array)[index]
                                    : static_cast<const u8*>(array)[index];
    const u64 sign = kind % 2 == 0 ? u64{1} << ((8U << kind / 2) - 1) : 0;
    return (bits ^ sign) - sign;
  }

  [[nodiscard]] SEGSORT_DEVICE f64 float_at(i64 index) const {
    if (kind == kF64) return static_cast<const f64*>(array)[index];
    if (kind == kF32) return static_cast<const f32*>(array)[index];
    const u16 half = static_cast<const u16*>(array)[index];
    return kind == kF16 ? simt::half_to_float(half) : simt::bit_cast<f32>(u32{half} << 16);
  }

  [[nodiscard]] SEGSORT_DEVICE f64 operator[](i64 index) const {
    return are_floats() ? float_at(index) : kind == kU64 ? f64(integer_at(index)) : f64(i64(integer_at(index)));
  }
};

}  // namespace segsort
