// A dispatch takes dense rows. Arrays that lie otherwise pass through scratch, with a copy before it or after it.
#pragma once

#include <vector>

#include "arrays/call.h"
#include "arrays/copies.h"

namespace segsort::arrays {

class Staging {
 public:
  // With null memory it only counts. The call's `out` must outlive it.
  Staging(void* memory, const Call::Arrays& out) : memory_(static_cast<std::byte*>(memory)), out_(out) {}

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  // A dense array in scratch.
  Array temporary(const Dtype& dtype, const Shape& shape);

  // The view itself if it is dense and the call does not write there, or else a copy.
  Array input(const Array& view);
  Array copy_of(const Array& view);

  // Where to write in place of the view. With `keeps`, that starts with the view's contents.
  Array output(const Array& view, bool keeps);

  [[nodiscard]] bool is_written(const Array& view) const;

  // Each step's copies may rely on those of the steps before.
  Copies& before(std::size_t step = 0);
  Copies& after() { return after_; }

  void enqueue_before(const segsort_handle* handle, void* stream) const;
  void enqueue_after(const segsort_handle* handle, void* stream) const;

 private:
  std::byte* memory_;
  const Call::Arrays& out_;
  std::int64_t bytes_ = 0;
  std::vector<Copies> before_;
  Copies after_;
  Copies back_;  // to the outputs' views, last of all
};

}  // namespace segsort::arrays
