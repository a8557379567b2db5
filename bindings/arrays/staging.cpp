#include "arrays/staging.h"

#include <algorithm>

namespace segsort::arrays {

Array Staging::temporary(const Dtype& dtype, const Shape& shape) {
  constexpr std::int64_t kAlignment = 256;
  Array array = Array::dense(memory_ == nullptr ? nullptr : memory_ + bytes_, dtype, shape);
  bytes_ += (array.bytes() + kAlignment - 1) / kAlignment * kAlignment;
  return array;
}

Array Staging::input(const Array& view) { return view.is_dense() && !is_written(view) ? view : copy_of(view); }

Array Staging::copy_of(const Array& view) {
  Array staged = temporary(view.dtype, view.shape);
  before().add({view}, staged);
  return staged;
}

Array Staging::output(const Array& view, bool keeps) {
  if (view.is_dense()) return view;
  Array staged = keeps ? copy_of(view) : temporary(view.dtype, view.shape);
  back_.add({staged}, view);
  return staged;
}

bool Staging::is_written(const Array& view) const {
  return std::ranges::any_of(out_, [&](const Array& out) { return out.may_overlap(view); });
}

Copies& Staging::before(std::size_t step) {
  if (before_.size() <= step) before_.resize(step + 1);
  return before_[step];
}

void Staging::enqueue_before(const segsort_handle* handle, void* stream) const {
  for (const Copies& step : before_) step.enqueue(handle, stream);
}

void Staging::enqueue_after(const segsort_handle* handle, void* stream) const {
  after_.enqueue(handle, stream);
  back_.enqueue(handle, stream);
}

}  // namespace segsort::arrays
