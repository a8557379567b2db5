// The sequence of launches for checked arguments.
#pragma once

#include "dispatch/loader.h"
#include "dispatch/problem.h"

namespace segsort {

void launch_sort(const Spec& spec, const LoadedImage& kernels, const segsort_dispatch_args& args, const Extent& extent,
                 void* stream);

}  // namespace segsort
