// With $SEGSORT_DUMP_DIR set, a build writes its sources and binaries to a folder of its own in there, and compiles
// from those files with line information. A profiler or a sanitizer can then show the source.
#pragma once

#include <filesystem>
#include <string_view>

#include "spec/recipe.h"

namespace segsort {

class Dump {
 public:
  // One that is off, and writes nothing.
  Dump() = default;

  static bool is_asked_for();

  // If it is on, this writes the description and the templates. The folder is named after the key, a digest.
  static Dump from_environment(const Recipe& recipe, std::string_view key);

  [[nodiscard]] bool is_on() const { return !folder_.empty(); }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Returns the file's whole path, or an empty one if the dump is off.
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace segsort
