// The fields that a blob is made of. The writer and the reader have the same calls, so one routine can drive both.
#pragma once

#include <bit>
#include <concepts>
#include <cstring>
#include <string>
#include <vector>

#include "spec/error.h"

namespace segsort {

static_assert(std::endian::native == std::endian::little);

class FieldWriter {
 public:
  template <std::unsigned_integral T>
  void number(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }

  void text(std::string_view value) {
    number(std::uint64_t{value.size()});
    bytes_ += value;
  }

  template <class T, class Each>
  void list(const std::vector<T>& elements, Each each) {
    number(static_cast<std::uint32_t>(elements.size()));
    for (const T& element : elements) each(element);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// No length or count is acted on before the bytes that it promises are known to be there.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  template <std::unsigned_integral T>
  void number(T& value) {
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
  }

  void text(std::string& value) {
    std::uint64_t size = 0;
    number(size);
    value = take(size);
  }

  template <class T, class Each>
  void list(std::vector<T>& elements, Each each) {
    std::uint32_t count = 0;
    for (number(count); count > 0; --count) each(elements.emplace_back());
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) fail(SEGSORT_ERROR_BAD_BLOB, "a field of the blob reaches past its end");
    const std::string_view field = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return field;
  }

  std::string_view rest_;
};

}  // namespace segsort
