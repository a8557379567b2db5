// Calls the user's operators. Link-time optimisation inlines them, and the copies made here vanish.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

// Through bytes, since the operator reads and writes them as types that we do not know.
template <class T>
struct alignas(T) Untyped {
  char bytes[sizeof(T)];
};

template <class T>
SEGSORT_DEVICE Untyped<T> untyped(const T& value) {
  return simt::bit_cast<Untyped<T>>(value);
}

// Arguments are given by address, whatever the operator's convention. Returns zero if there is no such operator.
template <class Op, class Result, class... Pointers>
SEGSORT_DEVICE Result call(const Params& params, Pointers... arguments) {
  if constexpr (!Op::kExists) {
    return {};
  } else {
    const auto with_state = [&](auto... rest) {
      if constexpr (Op::kStateOffset == 0) {
        return Op::kFunction(rest...);
      } else {
        return Op::kFunction(reinterpret_cast<const char*>(&params) + Op::kStateOffset, rest...);
      }
    };
    if constexpr (Op::kByValue) {
      using Argument = typename Op::Argument;
      return simt::bit_cast<Result>(
          with_state(simt::bit_cast<Argument>(*reinterpret_cast<const Untyped<Argument>*>(arguments))...));
    } else {
      Untyped<Result> result{};  // the operator may leave padding alone
      with_state(arguments..., &result);
      return simt::bit_cast<Result>(result);
    }
  }
}

template <class Reader, class Result>
SEGSORT_DEVICE Result call_reader(const Params& params, i64 index) {
  const auto argument = untyped(index);
  return call<Reader, Result>(params, &argument);
}

}  // namespace segsort
