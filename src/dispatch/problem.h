// Checks a dispatch's arguments against its Spec.
#pragma once

#include <segsort/segsort.h>

#include <cstddef>

#include "params.h"
#include "spec/spec.h"

namespace segsort {

// All that the host knows of the segments.
struct Extent {
  i64 items;  // that segments can reach
  i64 segments;
  i64 longest;  // no valid segment is longer
  i64 k = 0;
};

// Looks only at the counts and lengths.
Extent check_extent(const Spec& spec, const segsort_dispatch_args& args);

// Checks the rest. Returns whether there is anything to do.
bool check_arrays(const Spec& spec, const segsort_dispatch_args& args, const Extent& extent,
                  std::size_t scratch_needed);

}  // namespace segsort
