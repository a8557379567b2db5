// What the fake calls have in common.
#pragma once

#include "fake_cuda.h"

namespace fake_cuda {

inline bool fails() { return state().calls_until_failure-- == 0; }

// On the heap, so that sanitizers see a leak or a double free too.
template <class Handle>
void create(Handle* handle) {
  ++state().live_objects;
  *handle = reinterpret_cast<Handle>(new char);
}

inline void destroy(void* handle) {
  --state().live_objects;
  delete static_cast<char*>(handle);
}

}  // namespace fake_cuda
