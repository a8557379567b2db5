// An array of any library, as this layer sees it.
#pragma once

#include <segsort/segsort.h>

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace segsort::arrays {

// A call allocates nothing on the host, unless it has unusually many arrays or axes.
template <class T, std::size_t kUsual = 6>
using Few = boost::container::small_vector<T, kUsual>;
using Shape = Few<std::int64_t>;

struct Dtype {
  std::string_view name;  // NumPy's
  std::uint32_t kind = SEGSORT_NONE;
  std::int64_t size = 0;
  std::intptr_t tag = kNoTag;  // by which the array's own library knows it

  static constexpr std::intptr_t kNoTag = -1;

  [[nodiscard]] bool is_signed() const { return kind >= SEGSORT_I8 && kind <= SEGSORT_I64; }
  [[nodiscard]] bool is_integer() const { return is_signed() || (kind >= SEGSORT_U8 && kind <= SEGSORT_U64); }
  [[nodiscard]] bool is_count() const { return is_integer() || kind == SEGSORT_BOOL; }
  [[nodiscard]] bool is_index() const { return is_integer() && size >= 4; }
  [[nodiscard]] bool is_float() const { return kind >= SEGSORT_F16 && kind <= SEGSORT_F64; }
  [[nodiscard]] std::int64_t alignment() const { return std::min<std::int64_t>(size & -size, 8); }
};

// Those that keys may have, but for times, whose names have a unit.
std::span<const Dtype> number_dtypes();
const Dtype& dtype_of_kind(std::int64_t kind);

// Any that is no number or time is SEGSORT_BYTES. The name must outlive the result.
Dtype dtype_named(std::string_view name, std::int64_t size);

inline constexpr int kHost = -1;

struct Array {
  std::byte* data = nullptr;
  Dtype dtype;
  Shape shape;
  Shape strides;  // in bytes
  int device = kHost;

  static Array dense(void* data, const Dtype& dtype, const Shape& shape, int device = kHost);

  // With its first axes in this order.
  [[nodiscard]] Array permuted(const Shape& order) const;

  // Broadcasts it, if NumPy's rules allow. Else it stays as it is, for the checks to name.
  void widen(const Shape& wanted);

  // Whether the axes from `first` to before `end` are as one, whose elements are `step` bytes apart.
  [[nodiscard]] bool has_even_steps(std::size_t first, std::size_t end, std::int64_t step) const;
  [[nodiscard]] bool is_aligned() const;
  [[nodiscard]] bool is_dense() const { return is_aligned() && has_even_steps(0, shape.size(), dtype.size); }

  // By their first and last bytes.
  [[nodiscard]] bool may_overlap(const Array& other) const;

  // Of what lies past so many axes.
  [[nodiscard]] std::int64_t bytes(std::size_t past = 0) const;
};

std::int64_t product(const Shape& shape, std::size_t first = 0, std::size_t end = SIZE_MAX);

// As Python writes a tuple.
std::string text_of(const Shape& shape);

}  // namespace segsort::arrays
