// What every entry point does: read the caller's pointers and structs with care, and let no exception out.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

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

// A caller's struct may be newer than ours, if it sets none of its new fields. When ours grows, the least size here
// must stay that of the first release.
template <class Struct>
const Struct& sized_struct(const Struct* pointer, std::string_view name) {
  constexpr std::size_t kMostSize = 4096;
  const std::size_t size = non_null(pointer, name).struct_size;
  require(size >= sizeof(Struct) && size <= kMostSize && size % 8 == 0, "{}.struct_size is {}: start with SEGSORT_INIT",
          name, size);
  const std::span newer(reinterpret_cast<const char*>(pointer + 1), size - sizeof(Struct));
  if (std::ranges::any_of(newer, [](char byte) { return byte != 0; })) {
    fail(SEGSORT_ERROR_UNSUPPORTED, "{}.struct_size is {}, and fields newer than this library are set", name, size);
  }
  return *pointer;
}

}  // namespace segsort
