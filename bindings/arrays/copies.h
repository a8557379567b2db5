// Copies between views of one shape, for segsort_copy.
#pragma once

#include <optional>
#include <vector>

#include "arrays/array.h"

namespace segsort::arrays {

// Where elements come from. It has the target's shape.
struct Source {
  Array view;  // of a bitmap or of offsets, its strides are plain counts
  std::uint32_t kind = SEGSORT_FROM_ELEMENTS;
  std::int64_t offset = 0;
  std::optional<std::uint64_t> fill;

  // For a gather. The positions have the target's first axes.
  const Array* positions = nullptr;
  std::int64_t num_positions = 0;
  std::int64_t stride_of_position = 0;

  static Source of_fill(std::uint64_t bits, const Array& target);
};

// Those of one batch run in no order.
class Copies {
 public:
  void add(const Source& source, const Array& target, std::uint32_t to_kind = SEGSORT_TO_ELEMENTS);
  void enqueue(const segsort_handle* handle, void* stream) const;

 private:
  struct Copy {
    segsort_copy_args args;
    Few<segsort_axis> axes;
    std::optional<std::uint64_t> fill;
  };

  std::vector<Copy> copies_;
};

}  // namespace segsort::arrays
