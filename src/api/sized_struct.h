// The structs that start with struct_size. A caller's may be older and smaller than ours, or newer and larger. Fields
// that only one side knows must be zero.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "api/boundary.h"

namespace segsort {

// In the first release. These never change.
template <class Struct>
constexpr std::size_t kFirstSize = 0;
template <>
inline constexpr std::size_t kFirstSize<segsort_build_desc> = 304;
template <>
inline constexpr std::size_t kFirstSize<segsort_dispatch_args> = 168;

// Whether a struct of `size` bytes has anything set beyond its first `known`.
inline bool sets_fields_past(const void* record, std::size_t size, std::size_t known) {
  const std::span bytes(static_cast<const char*>(record), size);
  return std::ranges::any_of(bytes.subspan(std::min(size, known)), [](char byte) { return byte != 0; });
}

template <class Struct>
std::size_t checked_size(const Struct* theirs, std::string_view name) {
  static_assert(kFirstSize<Struct> > 0 && offsetof(Struct, struct_size) == 0);
  constexpr std::size_t kMostSize = 4096;
  std::size_t size = 0;
  require(theirs != nullptr, "{} is null", name);
  std::memcpy(&size, theirs, sizeof(size));
  require(size >= kFirstSize<Struct> && size <= kMostSize && size % 8 == 0,
          "{}.struct_size is {}: start with SEGSORT_INIT", name, size);
  if (sets_fields_past(theirs, size, sizeof(Struct)))
    fail(SEGSORT_ERROR_UNSUPPORTED, "{}.struct_size is {}, and fields newer than this library are set", name, size);
  return size;
}

// A copy in which the fields that the caller lacks are zero.
template <class Struct>
Struct read_struct(const Struct* theirs, std::string_view name) {
  const std::size_t size = checked_size(theirs, name);
  Struct ours{};
  std::memcpy(&ours, theirs, std::min(size, sizeof(Struct)));
  return ours;
}

// Keeps the caller's struct_size, and writes nothing if a field that it lacks is set.
template <class Struct>
void write_struct(Struct* theirs, Struct ours, std::string_view name) {
  ours.struct_size = checked_size(theirs, name);
  if (sets_fields_past(&ours, sizeof(Struct), ours.struct_size)) {
    fail(SEGSORT_ERROR_TOO_SMALL,
         "{}.struct_size is {}, which has no room for newer fields that are set: "
         "compile with a newer segsort.h",
         name, ours.struct_size);
  }
  std::memcpy(theirs, &ours, std::min(ours.struct_size, sizeof(Struct)));
}

}  // namespace segsort
