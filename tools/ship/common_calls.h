// Which kernels are shipped: those that the Python package's functions need with their default options.
#pragma once

#include <vector>

#include "spec/spec.h"

namespace segsort {

std::vector<Spec> common_calls(const Type& keys);

}  // namespace segsort
