// Turns items into numbers that sort, ascending, as the items must. The radix keys of all columns, each after a bit for
// its nulls, are joined into words of 64 bits. The kernels' encodings, in order/encoding.cuh, give the same order.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/items.h"

namespace segsort::host {

// Nulls do not count as NaNs.
struct Counts {
  i64 nulls = 0;
  i64 nans = 0;

  [[nodiscard]] i64 left_out(const Spec& spec) const { return nulls + (spec.nan_order == SEGSORT_NAN_OMIT ? nans : 0); }
};

class Encoder {
 public:
  // The columns must outlive it.
  Encoder(std::span<const Column> columns, std::optional<Bits> bit_range);

  [[nodiscard]] std::size_t words_of_item() const { return fields_.back().word + 1; }

  // One word of each of a segment's items, from the position `first` on.
  void encode(const Segment& segment, i64 first, std::size_t word, std::span<u64> words, Counts& counts) const;

 private:
  // Up to 64 bits of a column's radix key, or its bit for nulls.
  struct Field {
    const Column* column;
    std::size_t offset;  // of its bytes in the key
    std::size_t size;    // 0 for nulls
    u64 counted_bits;
    std::size_t word;
    int shift;
  };

  template <class Scalar>
  static void add_keys(const Field& field, const Segment& items, std::span<u64> words, Counts& counts);
  static void add_nulls(const Field& field, const Segment& items, std::span<u64> words, Counts& counts);

  std::vector<Field> fields_;
};

}  // namespace segsort::host
