// Elements as numbers.
#pragma once

#include "host/memory.h"
#include "passes/quantiles/arithmetic.h"
#include "spec/type.h"

namespace segsort::host {

inline f64 number_at(const void* array, i64 index, const Type& type) {
  const u64 bits = load(array, index, type.size);
  if (type.kind == SEGSORT_F16) return simt::half_to_float(static_cast<u16>(bits));
  if (type.kind == SEGSORT_F64) return simt::bit_cast<f64>(bits);
  if (type.family == Family::kFloat) return simt::bit_cast<f32>(static_cast<u32>(bits << (type.size == 2 ? 16 : 0)));
  return type.family == Family::kSigned ? static_cast<f64>(sign_extended(bits, type.size)) : static_cast<f64>(bits);
}

// Counts are exact as doubles.
inline void write_number(void* array, i64 index, const Type& type, f64 number) {
  const auto write = [&](auto value) { store(array, index, sizeof(value), &value); };
  if (array == nullptr) return;
  if (type.kind == SEGSORT_F16) return write(quantiles::rounded(number, HalfFloat<10>{}));
  if (type.kind == SEGSORT_BF16) return write(quantiles::rounded(number, HalfFloat<7>{}));
  if (type.kind == SEGSORT_F32) return write(quantiles::rounded(number, f32{}));
  if (type.kind == SEGSORT_F64) return write(quantiles::rounded(number, f64{}));
  type.size == 8 ? write(static_cast<u64>(number)) : write(static_cast<u32>(static_cast<u64>(number)));
}

}  // namespace segsort::host
