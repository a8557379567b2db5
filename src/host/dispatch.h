// The five algorithms on host memory, for a handle with SEGSORT_BUILD_FOR_HOST.
#pragma once

#include "passes/problem.h"
#include "spec/spec.h"

namespace segsort::host {

// The arguments must have been checked. Faulty segments throw before anything is written, unless args.faults takes
// them.
void dispatch(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem);

}  // namespace segsort::host
