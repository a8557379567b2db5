// Which handle a call needs. It holds no shape, so calls of every size share one.
#pragma once

#include <compare>
#include <memory>
#include <vector>

#include "arrays/plan.h"

namespace segsort::arrays {

using Handle = std::shared_ptr<segsort_handle>;

// Kinds and orders are those of segsort.h.
struct Description {
  struct Column {
    std::uint32_t kind;
    std::uint32_t order;
    std::uint32_t nans;
    std::uint32_t nulls;

    auto operator<=>(const Column&) const = default;
  };

  explicit Description(const Plan& plan);

  // For the ids of a call that has groups.
  static Description of_grouping(const Plan& plan);

  // Refuses a handle that no call could need.
  explicit Description(const segsort_build_desc& desc);

  // With no archs, for the current device.
  [[nodiscard]] Handle build(const std::vector<std::uint32_t>& archs = {}) const;

  // Values need only have the same size, and be aligned enough.
  [[nodiscard]] bool serves(Description wanted) const;

  auto operator<=>(const Description&) const = default;

  std::uint32_t algorithm = SEGSORT_SORT;
  std::uint32_t flags = 0;
  std::uint32_t method = 0;
  std::uint32_t index = SEGSORT_NO_INDEX;
  std::uint32_t positions = SEGSORT_NONE;
  std::uint32_t value_size = 0;
  std::uint32_t value_alignment = 0;
  std::uint32_t offsets = SEGSORT_NONE;
  std::uint32_t lengths = SEGSORT_NONE;
  std::uint32_t k_per_segment = SEGSORT_NONE;
  std::uint32_t result = SEGSORT_NONE;
  std::size_t num_columns = 1;
  std::array<Column, SEGSORT_MAX_COLUMNS> columns{};
  std::string code;
};

}  // namespace segsort::arrays
