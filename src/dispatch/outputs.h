// What a dispatch's arguments say of its outputs.
#pragma once

#include "basics.h"
#include "spec/spec.h"

namespace segsort {

// The items that each array holds.
inline i64 outputs_of(const Spec& spec, const segsort_dispatch_args& args) {
  return spec.has_k() ? args.num_segments * args.k : args.num_items;
}

inline bool has_fill(const segsort_dispatch_args& args) {
  return (args.columns != nullptr ? args.columns->fill : args.fill) != nullptr;
}

}  // namespace segsort
