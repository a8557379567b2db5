// Checks a dispatch's arguments against its Spec.
#pragma once

#include <segsort/segsort.h>

#include <cstddef>

#include "passes/problem.h"
#include "spec/spec.h"

namespace segsort {

// Looks only at what the scratch depends on, and follows no pointer.
Problem check_counts(const Spec& spec, const segsort_dispatch_args& args);

// Checks the rest, and adds to the problem what follows from it. Returns whether there is anything to do.
bool check_arrays(const Spec& spec, const segsort_dispatch_args& args, Problem& problem, std::size_t scratch_needed);

}  // namespace segsort
