// The way into this layer.
#pragma once

#include "arrays/plan.h"

namespace segsort::arrays {

// A framework's allocator, on the keys' device.
class Memory {
 public:
  // A new dense array, for each output in turn that `out` has none for.
  virtual void* result(const Output& output) = 0;

  // At most once. It must last until the stream has done the call's work.
  virtual void* scratch(std::int64_t bytes) = 0;

 protected:
  ~Memory() = default;
};

// Enqueues the call. It waits only for a check of the segments that the call asks for.
void run(const Call& call, Memory& memory, void* stream);

// Only builds the call's kernels for the keys' device, and loads them into the stream's context.
void prepare(const Call& call, void* stream);

}  // namespace segsort::arrays
