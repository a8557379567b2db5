// Kernels that were compiled along with the library, and lie in a folder beside it. Those of one algorithm, type of
// keys and architecture are much alike, so they are compressed together, as an archive.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "blob/blob.h"

namespace segsort {

// For a recipe with one architecture. They are found by their source, so they serve every description with that source.
// It never fails: what cannot be read is a miss.
std::optional<std::vector<std::string>> find_shipped(const Recipe& recipe, const Maker& maker, backend::RunsOn machine);

// Each blob has one architecture. The generation is that of their compilers.
void write_shipped(const std::filesystem::path& folder, std::span<const Blob> blobs, std::uint32_t generation);

// The part of an archive's name that stands for its keys. Integers of one size share most kernels, and so a name.
std::string shipped_as(const Type& keys);

}  // namespace segsort
