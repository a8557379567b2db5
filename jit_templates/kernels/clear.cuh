// Zeroes the counters in scratch. Unlike a memset, a kernel lets the next one start as its programmatic dependent.
#pragma once

#include "plan/work_lists.cuh"

namespace segsort {

SEGSORT_DEVICE void clear(const Params& params) { clear_counters(params); }

}  // namespace segsort

SEGSORT_KERNEL(clear)
