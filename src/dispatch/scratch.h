// The layout of scratch. One routine both sizes and carves it, so the two cannot disagree.
#pragma once

#include "dispatch/problem.h"
#include "spec/image.h"

namespace segsort {

struct Scratch {
  std::size_t size = 0;
  Tables tables{};
  void* spare_keys = nullptr;
  void* spare_values = nullptr;
  void* second_spare_keys = nullptr;  // stands in for the output's when there are no keys out
};

// The size does not depend on `memory`, which may have any alignment, or be null to learn only the size.
Scratch carve_scratch(const Spec& spec, const Image& image, const Extent& extent, void* memory);

}  // namespace segsort
