// The types of keys, values and offsets.
#pragma once

#include <segsort/segsort.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace segsort {

constexpr std::uint32_t kLargestTypeSize = 256;

enum class Family { kNone, kBool, kUnsigned, kSigned, kFloat, kBytes, kTime };

struct Type {
  std::uint32_t kind = SEGSORT_NONE;
  std::string_view name = "none";
  Family family = Family::kNone;
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
  std::uint32_t mantissa_bits = 0;

  [[nodiscard]] bool exists() const { return family != Family::kNone; }
  [[nodiscard]] bool is_integer() const { return family == Family::kUnsigned || family == Family::kSigned; }
  [[nodiscard]] bool has_nans() const { return family == Family::kFloat || family == Family::kTime; }

  [[nodiscard]] bool passes_by_value() const {
    return family == Family::kFloat ? size >= 4 : family != Family::kBytes && family != Family::kTime && size <= 8;
  }

  [[nodiscard]] segsort_type to_c() const {
    return family == Family::kBytes ? segsort_type{kind, size, alignment} : segsort_type{kind};
  }

  // Fit for offsets, positions and counts.
  [[nodiscard]] bool is_count() const { return family == Family::kBool || (is_integer() && size <= 8); }
  [[nodiscard]] bool is_index() const { return is_integer() && (size == 4 || size == 8); }
};

// By kind. SEGSORT_BYTES has no size yet.
std::span<const Type> known_types();

// The narrowest with at least that many bits, up to 128.
const Type& unsigned_type_for(std::uint32_t bits);

// Checks a caller's type. Errors name it as `field`.
Type parse_type(const segsort_type& type, std::string_view field);

}  // namespace segsort
