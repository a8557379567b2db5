// All that a handle is built from.
#pragma once

#include <vector>

#include "spec/spec.h"

namespace segsort {

struct Recipe {
  Spec spec;
  std::vector<Arch> archs;  // ascending, and at least one
};

}  // namespace segsort
