// The ways to come by a handle's kernels: shipped, or from the compilers, the cache or a blob.
#pragma once

#include <optional>

#include "blob/blob.h"
#include "blob/cache.h"
#include "jit/binary.h"

namespace segsort {

struct Build {
  Recipe recipe;
  std::vector<Binary> binaries;  // one for each architecture
};

enum class Shipped { kIgnore, kUse, kRequire };

// Shipped kernels come first, and need no compilers. Else each architecture becomes the nearest target that the
// compilers have, and the cache is tried. Threads that ask for the same at once share one compile.
Build build(Recipe recipe, const std::optional<Cache>& cache, Shipped shipped);

// Compiles nothing if the blob's kernels are this library's.
Build deserialize(std::string_view bytes, const std::optional<Cache>& cache);

// The checks of deserialize(), and no compile.
Recipe validate(std::string_view bytes);

std::string serialize(const Build& build);

// What this library would put in a blob of the recipe.
Maker maker_of(const Recipe& recipe);

}  // namespace segsort
