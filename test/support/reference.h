// The outputs that segsort.h promises, for every algorithm.
#pragma once

#include "support/input.h"

namespace test {

Output reference_sort(const Config& config, const Input& input);

}  // namespace test
