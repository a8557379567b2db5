// Reads and writes elements whose size is known only at run time.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "basics.h"

namespace segsort::host {

// Calls use(size), with a constant for the usual sizes, so that a loop in it copies by plain loads and stores.
template <class Use>
void with_size(std::size_t size, Use use) {
  if (size == 1) return use(std::integral_constant<std::size_t, 1>());
  if (size == 2) return use(std::integral_constant<std::size_t, 2>());
  if (size == 4) return use(std::integral_constant<std::size_t, 4>());
  if (size == 8) return use(std::integral_constant<std::size_t, 8>());
  use(size);
}

inline const std::byte* element(const void* array, i64 index, std::size_t size) {
  return static_cast<const std::byte*>(array) + index * static_cast<i64>(size);
}

// Of up to 8 bytes, extended with zeros.
inline u64 load(const void* array, i64 index, std::size_t size) {
  u64 bits = 0;
  std::memcpy(&bits, element(array, index, size), size);
  return bits;
}

inline void store(void* array, i64 index, std::size_t size, const void* bytes) {
  std::memcpy(static_cast<std::byte*>(array) + index * static_cast<i64>(size), bytes, size);
}

inline i64 sign_extended(u64 bits, std::size_t size) {
  const std::size_t unused = 64 - 8 * size;
  return static_cast<i64>(bits << unused) >> unused;
}

// An array of the caller's, of 32 or 64 bits.
struct Integers {
  const void* array;
  std::size_t size;
  bool is_signed;

  [[nodiscard]] u64 bits(i64 index) const {
    if (size == 8) return load(array, index, 8);
    return is_signed ? sign_extended(load(array, index, 4), 4) : load(array, index, 4);
  }

  // One that is past any count of items stays so, and can be added to.
  [[nodiscard]] i64 operator[](i64 index) const {
    constexpr i64 kHuge = i64{1} << 62;
    return is_signed ? lesser(static_cast<i64>(bits(index)), kHuge) : static_cast<i64>(lesser<u64>(bits(index), kHuge));
  }
};

}  // namespace segsort::host
