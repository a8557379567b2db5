// What segsort.h promises, by std::stable_sort on the keys' values. It shares nothing with the kernels.
#pragma once

#include "support/input.h"

namespace test {

Output reference_sort(const Config& config, const Input& input);

}  // namespace test
