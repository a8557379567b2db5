// The version of a part of CUDA.
#pragma once

#include <fmt/format.h>

#include <compare>
#include <string>

namespace segsort::backend {

struct Version {
  int major = 0;
  int minor = 0;

  // As in CUDA_VERSION.
  static constexpr Version of_number(int number) { return {number / 1000, number % 1000 / 10}; }

  [[nodiscard]] std::string text() const { return fmt::format("{}.{}", major, minor); }
  auto operator<=>(const Version&) const = default;  // NOLINT(modernize-use-nullptr): as clang-tidy 14 sees it
};

inline constexpr Version kOldestCuda{12, 4};

}  // namespace segsort::backend
