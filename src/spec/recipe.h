// All that a handle is built from.
#pragma once

#include <vector>

#include "spec/spec.h"

namespace segsort {

struct Recipe {
  Spec spec;
  std::vector<Arch> archs;  // ascending. Before a build they are devices, and none means the current one
};

}  // namespace segsort
