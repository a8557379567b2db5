// Calls the user's operators. Link-time optimisation inlines them, and the copies made here vanish.
#pragma once

#include "io/arguments.h"
#include "simt/simt.cuh"

namespace segsort {

// A value as plain bytes, since an operator reads and writes it as a type that we do not know.
template <class T>
struct alignas(T) Untyped {
  char bytes[sizeof(T)];
};

template <class T>
SEGSORT_DEVICE Untyped<T> untyped(const T& value) {
  return simt::bit_cast<Untyped<T>>(value);
}

// Something that lies among the operators' states, so many bytes after the start of the Arguments.
template <class T>
SEGSORT_DEVICE const T& state_at(const Arguments& args, int offset) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(&args) + offset);
}

struct NoOperator {
  static constexpr bool kExists = false;
};

// The operator's state lies kStateOffset bytes after the start of the Arguments; 0 means that it has none. If it takes
// its operands by value, Operand is their type.
template <auto kFunction, int kStateOffset, bool kByValue, class Operand>
struct UserOperator {
  static constexpr bool kExists = true;

  // Operands are given by address, whatever the operator's convention.
  template <class Result, class... Pointers>
  static SEGSORT_DEVICE Result call(const Arguments& args, Pointers... operands) {
    const auto with_state = [&](auto... rest) {
      if constexpr (kStateOffset == 0) {
        return kFunction(rest...);
      } else {
        return kFunction(reinterpret_cast<const char*>(&args) + kStateOffset, rest...);
      }
    };
    if constexpr (kByValue) {
      return simt::bit_cast<Result>(
          with_state(simt::bit_cast<Operand>(*reinterpret_cast<const Untyped<Operand>*>(operands))...));
    } else {
      Untyped<Result> result{};  // the operator may leave padding alone
      with_state(operands..., &result);
      return simt::bit_cast<Result>(result);
    }
  }
};

// Element `index` of a sequence that is the array or, if there is a reader, whatever that returns.
template <class Reader, class T>
SEGSORT_DEVICE T read_element(const Arguments& args, const void* array, i64 index) {
  if constexpr (Reader::kExists) {
    const auto operand = untyped(index);
    return Reader::template call<T>(args, &operand);
  } else {
    return simt::global(static_cast<const T*>(array))[index];
  }
}

}  // namespace segsort
