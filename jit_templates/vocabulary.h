// The types in which a program's prelude describes the sort to the kernels (src/jit/program.cpp).
#pragma once

#include "params.h"

namespace segsort {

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

// Items are only ever moved, so their size and alignment are all that the kernels know of their type.
template <int kSize, int kAlignment>
struct alignas(kAlignment) Bytes {
  static constexpr int kUnitSize = kAlignment < 16 ? kAlignment : 16;
  static constexpr int kUnits = kSize / kUnitSize;
  using Unit = Unsigned<kUnitSize>;

  Unit units[kUnits];
};

// The size of the integer that holds an item in registers and on chip, or 0 if the item is too wide for one.
constexpr int cell_size(int size, int alignment) {
  if (size > 16 || size > 4 * alignment) return 0;
  return size <= 4 ? 4 : size <= 8 ? 8 : 16;
}

// With a bit range, the ordinal is `bits` bits from `first` of an integer of `size` bytes. A size of 0 means none.
struct BitRange {
  int size;
  bool is_signed;
  int first;
  int bits;
};

struct NoOperator {
  static constexpr bool kExists = false;
};

// An operator's state lies kOffset bytes after the start of the kernel's Params; 0 means that it has none.
template <auto kPointer, int kOffset, bool kTakesValues, class ValueType>
struct UserOperator {
  static constexpr bool kExists = true;
  static constexpr auto kFunction = kPointer;
  static constexpr int kStateOffset = kOffset;
  static constexpr bool kByValue = kTakesValues;
  using Argument = ValueType;
};

enum class Number { kUnsigned, kSigned, kFloat };

// These follow the numbering of segsort.h.
enum class NanOrder { kGreatest, kLast, kFirst, kTotalOrder };
enum class NullOrder { kNotNullable, kFirst, kLast };
enum class Index { kNone, kInSegment, kInArray };

// The shape of a kernel's blocks, and the shared memory that each item of a tile has for its key and its value.
struct BlockShape {
  int threads;
  int items_per_thread;
  int resident_blocks;
  int shared_bytes;
  int key_bytes;
  int value_bytes;
  bool values_replace_keys;  // one buffer serves first the keys, then the values
};

}  // namespace segsort
