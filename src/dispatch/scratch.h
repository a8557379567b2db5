// The layout of scratch. One routine both sizes and carves it, so the two cannot disagree.
#pragma once

#include <array>

#include "dispatch/problem.h"
#include "spec/image.h"

namespace segsort {

struct Scratch {
  std::size_t size = 0;
  Tables tables{};
  std::array<void*, 2> spare_keys{};  // the second only where the output cannot serve as that
  std::array<void*, 2> spare_values{};
};

// The size does not depend on `memory`, which may have any alignment, or be null to learn only the size.
Scratch carve_scratch(const Spec& spec, const Image& image, const Extent& extent, void* memory);

}  // namespace segsort
