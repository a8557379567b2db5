// Which calls of PyTorch's own operators segsort is sure to finish sooner. The bounds come from bench/sweep_torch.py on
// an H100, and allow for the way from the dispatcher to the package's functions. docs/accelerate.md lists them.
#pragma once

#include "arrays/array.h"

namespace segsort::python {

struct Rows {
  std::int64_t key_bytes;
  std::int64_t items;  // in all rows
  std::int64_t length;
  bool are_contiguous;  // each by itself
  bool are_dense;       // all together
};

// From here on, copies between layouts and the checks of `out` cost little beside PyTorch's kernels.
inline constexpr std::int64_t kManyItems = 1 << 20;

inline bool wins_sort(const Rows& rows, bool has_out) {
  return rows.length > 1 && rows.items >= (rows.are_dense && !has_out ? 1 << 12 : kManyItems);
}

inline bool wins_top_k(const Rows& rows, bool has_out, std::int64_t k, bool is_sorted) {
  if (!is_sorted && k > 2048) return false;
  if (!rows.are_contiguous || has_out) return rows.items >= kManyItems;
  return rows.items >= 1 << 19 || rows.length >= 1 << 12;
}

// PyTorch gives each row one block. That is hard to beat for rows just too long for segsort to hold on chip, and most
// of all for bytes, which PyTorch reads only a few times.
inline bool wins_selection(const Rows& rows) {
  if (rows.length <= 1 << 14) return rows.items >= (rows.key_bytes == 1 ? 1 << 23 : 1 << 21);
  const std::int64_t long_row = rows.key_bytes == 1 ? 1 << 17 : rows.key_bytes == 4 ? 1 << 15 : 1 << 16;
  return rows.length >= long_row && (rows.are_contiguous || rows.items >= kManyItems);
}

// For the median of a whole tensor PyTorch sorts it, and segsort serves that sort too.
inline bool wins_whole_median(const Rows& rows) { return rows.items >= 1 << 21; }

// PyTorch's radix sort takes a pass for each byte, and segsort only counts keys of one byte.
inline bool wins_unique(const Rows& rows) {
  return rows.key_bytes == 8 ? rows.items >= 1 << 16 : rows.key_bytes == 1 && rows.items >= 1 << 24;
}

}  // namespace segsort::python
