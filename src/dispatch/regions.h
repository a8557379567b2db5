// Checks the device memory that a dispatch touches: that it is there, aligned, and overlaps only where it may.
#pragma once

#include <segsort/segsort.h>

#include <cstddef>

#include "passes/problem.h"
#include "spec/spec.h"

namespace segsort {

// The counts in args must be valid.
void check_regions(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem,
                   std::size_t scratch_needed);

}  // namespace segsort
