// Errors name the caller's arguments. Frameworks keep only an exception's text, so that also says what to raise.
#pragma once

#include <fmt/format.h>
#include <segsort/segsort.h>

#include <stdexcept>
#include <string_view>

namespace segsort::arrays {

inline constexpr std::string_view kTypeError = "TypeError";
inline constexpr std::string_view kValueError = "ValueError";
inline constexpr std::string_view kMemoryError = "MemoryError";
inline constexpr std::string_view kFailure = "Error";  // a limit, or a failure of the compilers, the driver or a blob

class Refusal : public std::runtime_error {
 public:
  Refusal(std::string_view type, std::string_view message)
      : std::runtime_error(fmt::format("segsort {}: {}", type, message)) {}
};

template <class... Args>
[[noreturn]] void refuse(std::string_view type, fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(type, fmt::format(format, std::forward<Args>(args)...));
}

// For a call of the C library.
inline void check(segsort_status status) {
  if (status == SEGSORT_OK) return;
  std::string message = segsort_last_error();
  constexpr std::string_view kPromise = "max_segment_length";
  if (const std::size_t at = message.find(kPromise); at != std::string::npos)
    message.replace(at, kPromise.size(), "max_length");
  if (status == SEGSORT_ERROR_INVALID_ARGUMENT || status == SEGSORT_ERROR_BAD_SEGMENTS)
    throw Refusal(kValueError, message);
  refuse(kFailure, "{}: {}", segsort_status_name(status), message);
}

}  // namespace segsort::arrays
