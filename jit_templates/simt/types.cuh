// Types that are chosen by a condition or a size.
#pragma once

#include "basics.h"

namespace segsort {

using u128 = unsigned __int128;

template <bool kCondition, class IfTrue, class IfFalse>
struct Choice {
  using Type = IfTrue;
};
template <class IfTrue, class IfFalse>
struct Choice<false, IfTrue, IfFalse> {
  using Type = IfFalse;
};
template <bool kCondition, class IfTrue, class IfFalse>
using Choose = typename Choice<kCondition, IfTrue, IfFalse>::Type;

template <int kSize>
using Unsigned =
    Choose<kSize == 1, u8, Choose<kSize == 2, u16, Choose<kSize == 4, u32, Choose<kSize == 8, u64, u128>>>>;

// A value as the 32-bit registers that hold it.
template <class T>
struct Registers {
  u32 at[sizeof(T) / 4];
};

// Whether data is worth keeping in the L2 cache after an access.
enum class Reuse { kLikely, kNone };

// For a kernel or a step that needs no shared memory.
struct NoStorage {};

}  // namespace segsort
