// Text is UTF-8 everywhere, though Windows would take a narrow path for one in its code page.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace segsort::os {

inline std::filesystem::path path_of(std::string_view text) { return std::u8string(text.begin(), text.end()); }

inline std::string text_of(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace segsort::os
