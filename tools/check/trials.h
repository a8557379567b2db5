// The test and the benchmark of `segsort check`, through the public API.
#pragma once

#include <ostream>
#include <string_view>

namespace segsort::command {

inline constexpr std::string_view kTrialComparator =
    R"(extern "C" __device__ void less(const float* a, const float* b, bool* result) { *result = *a < *b; })";

// Each prints a line for each trial. The first returns how many failed.
int run_tests(std::ostream& out);
void run_benchmark(std::ostream& out, int items);

}  // namespace segsort::command
