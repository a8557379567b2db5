// A set of indices that all threads of a grid add to, and later ask for any in a range. It is a bitmap, under levels
// that each have a bit for every word of the level below that is not 0.
#pragma once

#include "grid/state.h"
#include "thread/bits.cuh"

namespace segsort {

class BitTree {
 public:
  // bit_tree_words(size) words, which start as zeros.
  SEGSORT_DEVICE BitTree(u32* words, i64 size) : words_(simt::global(words)), size_(size) {}

  // Returns whether it was there already.
  SEGSORT_DEVICE bool add(i64 index) const {
    u32* level = words_;
    for (i64 size = size_;; size = ceil_div<i64>(size, 32), level += size, index /= 32) {
      const u32 before = simt::atomic_or(level + index / 32, 1U << index % 32);
      if (before != 0 || size <= 32) return level == words_ && (before >> index % 32 & 1) != 0;
    }
  }

  // From `first` to `last`, both included.
  SEGSORT_DEVICE bool has_any(i64 first, i64 last) const {
    const u32* level = words_;
    for (i64 size = size_; first <= last; size = ceil_div<i64>(size, 32), level += size) {
      const u32 from_first = level[first / 32] & ~low_bits(int(first % 32));
      const u32 up_to_last = level[last / 32] & low_bits(int(last % 32) + 1);
      if ((first / 32 == last / 32 ? from_first & up_to_last : from_first | up_to_last) != 0) return true;
      first = first / 32 + 1;
      last = last / 32 - 1;
    }
    return false;
  }

 private:
  u32* words_;
  i64 size_;
};

}  // namespace segsort
