#include "arrays/dispatch.h"

#include <algorithm>

#include "arrays/refusal.h"

namespace segsort::arrays {

Dispatch::Dispatch(const Plan& plan, std::span<const Array> results, void* staging)
    : plan_(plan), results_(results), staging_(staging, plan.call.out) {
  args_.num_items = plan.items();
  args_.num_segments = plan.segments();
  args_.k = plan.k;
  args_.max_unique = call_.size.value_or(0);
  add_segments();
  if (call_.check() == Check::kOnly || call_.function == SEGSORT_GROUP) return;

  if (call_.in_any_order()) args_.flags |= SEGSORT_ANY_ORDER;
  if (call_.function == SEGSORT_SELECT) add_selection();
  if (call_.function == SEGSORT_TOP_P) add_parameters();
  add_keys_and_values();
  add_masks();
  add_fills();
  add_positions();
  for (std::size_t i = 0; i < results.size(); ++i) add_output(plan.outputs[i], results[i]);
  if (!call_.columns.empty()) {
    args_.columns = columns_.data();
  } else {
    args_.keys_in = columns_[0].keys_in;
    args_.keys_out = columns_[0].keys_out;
    args_.mask_out = columns_[0].mask_out;
    args_.fill = columns_[0].fill;
  }
}

std::int64_t Dispatch::scratch_bytes(const Handles& handles) const {
  std::size_t for_groups = 0;
  std::size_t bytes = 0;
  if (grouping_) check(segsort_scratch_size(handles.grouping, &*grouping_, &for_groups));
  if (handles.main != nullptr) check(segsort_scratch_size(handles.main, &args_, &bytes));
  return static_cast<std::int64_t>(std::max(for_groups, bytes));
}

void Dispatch::enqueue(const Handles& handles, void* scratch, std::int64_t bytes, void* stream) {
  const auto dispatch = [&](const segsort_handle* handle, segsort_dispatch_args& args) {
    args.scratch = scratch;
    args.scratch_size = bytes;
    check(segsort_dispatch(handle, &args, stream));
  };
  const segsort_handle* const any = handles.main != nullptr ? handles.main : handles.grouping;
  staging_.enqueue_before(any, stream);
  if (grouping_) dispatch(handles.grouping, *grouping_);
  if (handles.main != nullptr) dispatch(handles.main, args_);
  staging_.enqueue_after(any, stream);
}

}  // namespace segsort::arrays
