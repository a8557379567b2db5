// Builds that combine top-k or nulls with the other features.
#pragma once

#include <vector>

#include "support/config.h"

namespace test {

// Each feature is drawn on its own, from a fixed seed. $SEGSORT_TEST_COMBINATIONS asks for more than the usual number.
std::vector<Config> combinations(std::size_t usual_count = 11);

}  // namespace test
