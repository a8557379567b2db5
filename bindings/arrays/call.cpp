#include "arrays/call.h"

#include <algorithm>
#include <numeric>

#include "arrays/refusal.h"

namespace segsort::arrays {

void Call::broadcast() {
  for (std::size_t i = 0; i < masks.size(); ++i) {
    if (!mask(i).is_bitmap()) masks[i].widen(keys.shape);
  }
  for (Array& array : weights) array.widen(keys.shape);
  for (Array& array : values) {
    Shape shape = keys.shape;  // and then that of an item
    shape.insert(shape.end(), array.shape.begin() + std::min(std::ssize(shape), std::ssize(array.shape)),
                 array.shape.end());
    array.widen(shape);
  }
  if (has_groups()) {
    if (bounds[0].shape.size() > 1) bounds[0].widen(keys.shape);
    if (bounds[0].dtype.kind == SEGSORT_BOOL) bounds[0].dtype = dtype_of_kind(SEGSORT_U8);
  }
  if (divides_rows() || !axis || keys.shape.empty() || (bounds.empty() && per_segment.empty())) return;

  // What there is one of for each row may have a last axis of 1, to broadcast with the keys.
  const std::int64_t along = axes_of_row()[0];
  Shape rows = keys.shape;
  rows.erase(rows.begin() + along);
  const auto drop_last_axis = [&](Array& array) {
    if (along != std::ssize(rows) || array.shape.size() != keys.shape.size() || array.shape.back() != 1) return;
    Array dropped = array;
    dropped.shape.pop_back();
    dropped.strides.pop_back();
    dropped.widen(rows);
    if (dropped.shape == rows) array = dropped;
  };
  std::ranges::for_each(per_segment, drop_last_axis);
  for (Array& lengths : bounds) {
    drop_last_axis(lengths);
    lengths.widen(rows);
  }
}

std::string_view Call::name_of_array(std::size_t index) const {
  for (std::size_t i = 0; i < kParameters.size(); ++i) {
    if (parameter(i) == Given::kAsArray && index-- == 0) return kParameters.at(i);
  }
  return "k_per_segment";
}

// As in PyTorch, an array of no dimensions takes the axes 0 and -1, and is one row of one key.
Shape Call::axes_of_row() const {
  const auto rank = std::ssize(keys.shape);
  Shape found = axis ? Shape{*axis} : axes;
  for (std::int64_t& one : found) {
    if (one < -std::max<std::int64_t>(rank, 1) || one >= std::max<std::int64_t>(rank, 1))
      refuse(kValueError, "axis is {}, and keys has shape {}", axis ? fmt::to_string(*axis) : text_of(axes),
             text_of(keys.shape));
    if (one < 0) one += rank;
  }
  if (found.empty() || rank == 0) {
    found.resize(rank);
    std::iota(found.begin(), found.end(), 0);
  }
  std::ranges::sort(found);
  if (std::ranges::adjacent_find(found) != found.end())
    refuse(kValueError, "axis is {}, which names one twice", text_of(axes));
  return found;
}

}  // namespace segsort::arrays
