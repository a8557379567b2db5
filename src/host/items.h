// The caller's keys, values and masks, and how items move from the input to the output.
#pragma once

#include <span>
#include <vector>

#include "host/segments.h"
#include "spec/spec.h"

namespace segsort::host {

// Stands for an item of a segment, while that is sorted.
struct Entry {
  u64 word;  // the start of its radix key
  i64 position;
};

struct Array {
  const void* in;
  void* out;  // null if it is not written
  std::size_t size;
  i64 gap;           // between the input's rows
  const void* fill;  // null if unused places keep what they hold

  [[nodiscard]] const std::byte* start_of(const Segment& segment) const {
    return element(in, segment.begin + segment.index * gap, size);
  }
};

struct Column {
  KeyColumn order;
  Array keys;
  std::vector<Mask> masks;
  u32* mask_out;

  [[nodiscard]] bool is_valid(i64 item) const;
};

class Items {
 public:
  // All must outlive it.
  Items(const Spec& spec, const segsort_dispatch_args& given, const Arguments& args, const Problem& problem);

  // One, if the build has plain keys.
  [[nodiscard]] std::span<const Column> columns() const { return columns_; }

  // Writes what the outputs hold where no item goes: their masks, and on request the items in the gaps.
  void start_outputs() const;

  // To consecutive outputs. In a sort those may be the segment's own places in the input.
  void move(const Segment& segment, std::span<const Entry> entries, i64 first_output);

  void fill(i64 first_output, i64 end) const;
  void mark(i64 output, bool is_valid) const { mark(columns_[0], output, is_valid); }

  // Only the values, or the positions.
  void move_values(const Segment& segment, std::span<const Entry> entries, i64 first_output);
  void fill_values(i64 first_output, i64 end) const;

 private:
  void move(const Array& array, const Segment& segment, std::span<const Entry> entries, i64 first_output);
  void copy_all(const Array& array) const;
  void mark(const Column& column, i64 output, bool is_valid) const;

  const Spec& spec_;
  const Problem& problem_;
  const bool writes_bytes_;
  std::vector<Column> columns_;
  Array values_;
  std::vector<std::byte> aside_;  // a segment that is sorted in place
};

}  // namespace segsort::host
