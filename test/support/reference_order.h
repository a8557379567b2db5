// The order that segsort.h promises, by std::stable_sort on the keys' values. It shares nothing with the kernels.
#pragma once

#include "support/input.h"

namespace test {

// The indices of a segment's items, sorted.
Lengths sorted_items(const Config& config, const Input& input, Segment segment);

// The same, divided where keys differ.
std::vector<Lengths> groups_of_equals(const Config& config, const Input& input, Segment segment);

// Of a built-in key of up to 64 bits.
double value_of(const Config& config, const Input& input, std::int64_t item);

}  // namespace test
