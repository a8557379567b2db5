#include "arrays/array.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "arrays/refusal.h"

namespace segsort::arrays {
namespace {

constexpr std::array<Dtype, 13> kNumbers{{{"bool", SEGSORT_BOOL, 1},
                                          {"int8", SEGSORT_I8, 1},
                                          {"int16", SEGSORT_I16, 2},
                                          {"int32", SEGSORT_I32, 4},
                                          {"int64", SEGSORT_I64, 8},
                                          {"uint8", SEGSORT_U8, 1},
                                          {"uint16", SEGSORT_U16, 2},
                                          {"uint32", SEGSORT_U32, 4},
                                          {"uint64", SEGSORT_U64, 8},
                                          {"float16", SEGSORT_F16, 2},
                                          {"bfloat16", SEGSORT_BF16, 2},
                                          {"float32", SEGSORT_F32, 4},
                                          {"float64", SEGSORT_F64, 8}}};

struct Span {
  std::intptr_t begin;
  std::intptr_t end;
};

Span span_of(const Array& array) {
  const auto first = reinterpret_cast<std::intptr_t>(array.data);
  Span span{first, first + array.dtype.size};
  for (std::size_t i = 0; i < array.shape.size(); ++i) {
    if (array.shape[i] == 0) return {};
    (array.strides[i] < 0 ? span.begin : span.end) += (array.shape[i] - 1) * array.strides[i];
  }
  return span;
}

}  // namespace

std::span<const Dtype> number_dtypes() { return kNumbers; }

const Dtype& dtype_of_kind(std::int64_t kind) {
  const auto* const found = std::ranges::find(kNumbers, kind, &Dtype::kind);
  if (found == kNumbers.end()) refuse(kValueError, "{} is no kind of number", kind);
  return *found;
}

Dtype dtype_named(std::string_view name, std::int64_t size) {
  const auto* const found = std::ranges::find(kNumbers, name, &Dtype::name);
  if (found != kNumbers.end()) return *found;
  const bool is_time = name.starts_with("datetime64") || name.starts_with("timedelta64");
  return {name, is_time ? SEGSORT_TIME : SEGSORT_BYTES, size};
}

Array Array::dense(void* data, const Dtype& dtype, const Shape& shape, int device) {
  Array array{static_cast<std::byte*>(data), dtype, shape, shape, device};
  std::int64_t step = dtype.size;
  for (std::size_t i = shape.size(); i-- > 0; step *= shape[i]) array.strides[i] = step;
  return array;
}

Array Array::permuted(const Shape& order) const {
  Array view = *this;
  for (std::size_t i = 0; i < order.size(); ++i) {
    view.shape[i] = shape[order[i]];
    view.strides[i] = strides[order[i]];
  }
  return view;
}

void Array::widen(const Shape& wanted) {
  const auto fits = [](std::int64_t own, std::int64_t size) { return own == size || own == 1; };
  if (shape == wanted || shape.size() > wanted.size() ||
      !std::equal(shape.rbegin(), shape.rend(), wanted.rbegin(), fits))
    return;
  for (std::size_t i = 0; i < shape.size(); ++i) strides[i] = shape[i] == 1 ? 0 : strides[i];
  strides.insert(strides.begin(), wanted.size() - shape.size(), 0);
  shape = wanted;
}

bool Array::has_even_steps(std::size_t first, std::size_t end, std::int64_t step) const {
  for (std::size_t i = end; i-- > first; step *= shape[i]) {
    if (shape[i] != 1 && strides[i] != step) return product(shape) == 0;
  }
  return true;
}

bool Array::is_aligned() const {
  auto bits = reinterpret_cast<std::intptr_t>(data);
  for (std::size_t i = 0; i < shape.size(); ++i) bits |= shape[i] > 1 ? strides[i] : 0;
  return (bits & (dtype.alignment() - 1)) == 0;
}

bool Array::may_overlap(const Array& other) const {
  const Span own = span_of(*this);
  const Span its = span_of(other);
  return own.begin < its.end && its.begin < own.end;
}

std::int64_t Array::bytes(std::size_t past) const { return dtype.size * product(shape, past); }

std::int64_t product(const Shape& shape, std::size_t first, std::size_t end) {
  std::int64_t all = 1;
  for (std::size_t i = first; i < std::min(end, shape.size()); ++i) all *= shape[i];
  return all;
}

std::string text_of(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace segsort::arrays
