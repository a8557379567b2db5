// The simulator puts off the compile of a kernel with no operators until its first launch, since most programs launch
// few of a handle's kernels. Until then, and in a blob, the kernel's binary is its program's text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "blob/cache.h"

namespace segsort::backend {

// The bytes of the shared library that a kernel's binary is, or compiles to.
std::string shared_library_of(const std::string& binary, const std::optional<Cache>& cache);

}  // namespace segsort::backend
