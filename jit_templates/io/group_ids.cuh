// A reader (io/operator.cuh) of group ids as the keys that a sort takes: narrow, and with no gaps in their range.
#pragma once

#include "io/operator.cuh"

namespace segsort {

// Of k groups. A negative id becomes k, and one that is too large k + 1.
template <class IdType>
struct GroupIds {
  using Id = IdType;
  static constexpr bool kExists = true;

  static SEGSORT_DEVICE u32 at(const Arguments& args, i64 index) {
    const Id id = simt::global(static_cast<const Id*>(args.keys[kInput]))[index];
    const auto groups = u32(args.top_k.k);
    return u64(id) < groups ? u32(id) : id > 0 || id == 0 ? groups + 1 : groups;
  }

  template <class Result>
  static SEGSORT_DEVICE Result call(const Arguments& args, const Untyped<i64>* index) {
    return simt::bit_cast<Result>(Unsigned<sizeof(Result)>(at(args, simt::bit_cast<i64>(*index))));
  }
};

}  // namespace segsort
