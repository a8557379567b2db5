// What a dispatch's arguments say of its outputs.
#pragma once

#include "passes/problem.h"
#include "spec/spec.h"

namespace segsort {

// The items that each array holds.
inline i64 outputs_of(const Spec& spec, const segsort_dispatch_args& args) {
  return args.max_unique > 0 ? args.max_unique : spec.has_k() ? args.num_segments * args.k : args.num_items;
}

// As far as the host can tell.
inline bool all_outputs_get_items(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  if (!problem.has_one_length() || spec.packs() || spec.has_found) return false;
  return spec.has_k() ? !spec.k_per_segment.exists() && problem.k <= problem.longest : problem.items == args.num_items;
}

inline bool has_fill(const segsort_dispatch_args& args) {
  return (args.columns != nullptr ? args.columns->fill : args.fill) != nullptr;
}

inline bool has_flag(const segsort_dispatch_args& args, std::uint32_t flag) { return (args.flags & flag) != 0; }

inline bool fills_unused(const segsort_dispatch_args& args) {
  return has_fill(args) && !has_flag(args, SEGSORT_KEEP_UNUSED);
}

inline bool has_mask_out(const Spec& spec, const segsort_dispatch_args& args) {
  const std::span columns(args.columns, args.columns != nullptr ? spec.columns.size() : 0);
  return args.mask_out != nullptr ||
         std::ranges::any_of(columns, [](const auto& column) { return column.mask_out != nullptr; });
}

}  // namespace segsort
