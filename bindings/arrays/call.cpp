#include "arrays/call.h"

#include <algorithm>
#include <numeric>

#include "arrays/refusal.h"

namespace segsort::arrays {
namespace {

// An array that does not fit stays as it is, for the checks to name.
void widen(Array& array, const Shape& shape) {
  const auto fits = [](std::int64_t own, std::int64_t wanted) { return own == wanted || own == 1; };
  if (array.shape == shape || array.shape.size() > shape.size() ||
      !std::equal(array.shape.rbegin(), array.shape.rend(), shape.rbegin(), fits))
    return;
  for (std::size_t i = 0; i < array.shape.size(); ++i) array.strides[i] = array.shape[i] == 1 ? 0 : array.strides[i];
  array.strides.insert(array.strides.begin(), shape.size() - array.shape.size(), 0);
  array.shape = shape;
}

}  // namespace

void Call::broadcast() {
  for (std::size_t i = 0; i < masks.size(); ++i) {
    if (!mask(i).is_bitmap()) widen(masks[i], keys.shape);
  }
  for (Array& array : values) {
    Shape shape = keys.shape;  // and then that of an item
    shape.insert(shape.end(), array.shape.begin() + std::min(std::ssize(shape), std::ssize(array.shape)),
                 array.shape.end());
    widen(array, shape);
  }
  if (form() != Form::kLengths || !axis || keys.shape.empty()) return;
  Shape rows = keys.shape;
  rows.erase(rows.begin() + axes_of_row()[0]);
  widen(bounds[0], rows);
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
