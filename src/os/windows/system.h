// Windows's API, and its errors.
#pragma once

#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <system_error>

#include "os/paths.h"

namespace segsort::os {

[[noreturn]] inline void throw_last_error(const char* action, const std::filesystem::path& path) {
  const auto code = static_cast<int>(GetLastError());
  throw std::system_error(code, std::system_category(), std::string("cannot ") + action + " " + text_of(path));
}

}  // namespace segsort::os
