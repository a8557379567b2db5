#include "arrays/dispatch.h"

#include "arrays/refusal.h"

namespace segsort::arrays {

Dispatch::Dispatch(const Plan& plan, std::span<const Array> results, void* staging)
    : plan_(plan), results_(results), staging_(staging, plan.call.out) {
  args_.num_items = plan.items();
  args_.num_segments = plan.segments();
  args_.k = plan.k;
  args_.max_unique = call_.size.value_or(0);
  add_segments();
  if (call_.check() == Check::kOnly) return;

  for (const std::int64_t rank : call_.ranks) ranks_.push_back(rank - 1);
  if (!ranks_.empty()) args_.ranks = ranks_.data();
  if (!call_.fractions.empty()) args_.fractions = call_.fractions.data();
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

std::int64_t Dispatch::scratch_bytes(const segsort_handle* handle) const {
  std::size_t bytes = 0;
  check(segsort_scratch_size(handle, &args_, &bytes));
  return static_cast<std::int64_t>(bytes);
}

void Dispatch::enqueue(const segsort_handle* handle, void* scratch, std::int64_t bytes, void* stream) {
  args_.scratch = scratch;
  args_.scratch_size = bytes;
  staging_.enqueue_before(handle, stream);
  check(segsort_dispatch(handle, &args_, stream));
  staging_.enqueue_after(handle, stream);
}

}  // namespace segsort::arrays
