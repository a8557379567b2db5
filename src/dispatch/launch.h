// The sequence of launches for checked arguments.
#pragma once

#include "dispatch/loader.h"
#include "passes/copy/tables.h"
#include "passes/problem.h"

namespace segsort {

void launch_passes(const Spec& spec, const LoadedBinary& loaded, const segsort_dispatch_args& args,
                   const Problem& problem, void* stream);

void launch_copy(const LoadedBinary& loaded, const copy::Argument& argument, void* stream);

}  // namespace segsort
