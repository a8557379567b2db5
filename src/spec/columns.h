// Several columns of keys. Their radix keys are joined into one number, which is sorted 128 bits in a round.
#pragma once

#include <span>
#include <vector>

#include "spec/type.h"

namespace segsort {

struct KeyColumn {
  Type type;
  bool descending;
  std::uint32_t nan_order;
  std::uint32_t null_order;

  [[nodiscard]] bool nullable() const { return null_order != SEGSORT_NOT_NULLABLE; }
};

std::vector<KeyColumn> parse_columns(const segsort_column* columns, std::size_t count);
std::vector<segsort_column> to_c(std::span<const KeyColumn> columns);

// A stand-in's kernels have a column of each of these types, and are told which to take: see order/columns.cuh.
std::vector<KeyColumn> columns_of_stand_in();
int type_in_stand_in(const Type& type);
void check_stand_in(std::span<const KeyColumn> columns);

int bits_of(std::span<const KeyColumn> columns);

// What one round sorts by.
const Type& joined_type(std::span<const KeyColumn> columns);

// 1 if there are no columns.
int rounds_for(std::span<const KeyColumn> columns);

}  // namespace segsort
