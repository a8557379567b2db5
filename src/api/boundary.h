// What every entry point does: read the caller's pointers with care, and let no exception out.
#pragma once

#include <string_view>

#include "spec/error.h"

namespace segsort {

const char* last_error();

// Keeps the message of the exception in flight as this thread's last error, and returns its status.
segsort_status record_exception() noexcept;

template <class Body>
segsort_status guarded(Body body) noexcept {
  try {
    body();
    return SEGSORT_OK;
  } catch (...) {
    return record_exception();
  }
}

template <class T>
T& non_null(T* pointer, std::string_view name) {
  require(pointer != nullptr, "{} is null", name);
  return *pointer;
}

}  // namespace segsort
