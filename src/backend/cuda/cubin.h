// Reads what the compilers have made.
#pragma once

#include <string_view>

namespace segsort::backend {

// Whether the machine code has a warp's reduction under a predicate. CUDA 13.0 can give one the number of a uniform
// predicate, which the instruction takes for a thread's. Such a one looks like any other.
bool has_predicated_reduction(std::string_view cubin);

}  // namespace segsort::backend
