// The library's exception. The API turns it into a status and a message.
#pragma once

#include <fmt/format.h>
#include <segsort/segsort.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace segsort {

class Error : public std::runtime_error {
 public:
  Error(segsort_status status, const std::string& message) : std::runtime_error(message), status_(status) {}

  [[nodiscard]] segsort_status status() const { return status_; }

 private:
  segsort_status status_;
};

template <class... Args>
[[noreturn]] void fail(segsort_status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

// Refuses an argument unless the condition holds.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) fail(SEGSORT_ERROR_INVALID_ARGUMENT, format, std::forward<Args>(args)...);
}

}  // namespace segsort
