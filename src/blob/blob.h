// The blob format, which docs/blobs.md specifies.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "spec/recipe.h"

namespace segsort {

constexpr std::uint32_t kBlobFormat = 2;

// Whose kernels a blob holds.
struct Maker {
  std::string backend;
  std::uint32_t version = 0;
  std::string kernels_digest;  // of the source that they were compiled from

  bool operator==(const Maker&) const = default;
};

struct Blob {
  Recipe recipe;
  Maker maker;
  std::vector<std::string> kernels;  // for each architecture, each kernel; only the maker knows which
};

std::string write_blob(const Blob& blob);
Blob read_blob(std::string_view bytes);

// For read_blob(). A file that is no blob is refused from its first bytes.
std::string bytes_of_blob_file(const std::filesystem::path& path);

// Equal for recipes that are.
std::string recipe_bytes(const Recipe& recipe);

}  // namespace segsort
