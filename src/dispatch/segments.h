// What a dispatch's arguments say of its segments.
#pragma once

#include <segsort/segsort.h>

#include "passes/problem.h"
#include "spec/spec.h"

namespace segsort {

// Refuses fields that do not go together. It follows no pointer.
GivenBounds bounds_of(const Spec& spec, const segsort_dispatch_args& args);

// Of the arrays that give the segments.
Type type_of_bounds(const Spec& spec, const segsort_dispatch_args& args);

// Whether those are `bounds` alone, and not begin_offsets and end_offsets.
inline bool has_one_array(const segsort_dispatch_args& args) {
  return args.segments_as != SEGSORT_BY_POINTERS && args.segments_as != SEGSORT_AS_PAIRS;
}

// The elements of each.
i64 count_of_bounds(const segsort_dispatch_args& args, const GivenBounds& bounds);

}  // namespace segsort
