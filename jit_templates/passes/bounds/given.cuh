// Reads the caller's segments, in whichever form they come.
#pragma once

#include "io/segments.cuh"
#include "passes/bounds/tables.h"
#include "thread/search.cuh"

namespace segsort::bounds {

// A segment as its bounds give it, and where its row starts.
struct InRow {
  GivenSegment given;
  i64 row_begin;

  SEGSORT_DEVICE i64 begin() const { return row_begin + i64(given.begin); }
  SEGSORT_DEVICE i64 end() const { return begin() + i64(given.length); }
};

template <class Job>
class Given {
 public:
  SEGSORT_DEVICE explicit Given(const Job& job) : job_(job), tables_(job.params.bounds) {}

  // Sizes and ids must have been scanned.
  SEGSORT_DEVICE InRow operator[](i64 segment) const {
    if (tables_.form == Form::kReadable) return {job_.segments()[segment], 0};
    const i64 row = tables_.rows > 1 ? segment / tables_.per_row : 0;
    return {in_row(tables_.shares_bounds ? 0 : row, segment - row * tables_.per_row), row * row_length()};
  }

  // A size or an id. One that is past any count of items stays so, and can be added to.
  SEGSORT_DEVICE i64 number(i64 index) const {
    const u64 bits = bits_at(job_.args().segments.begins, index);
    constexpr i64 kHuge = i64{1} << 62;
    return tables_.is_signed ? lesser(i64(bits), kHuge) : i64(lesser<u64>(bits, kHuge));
  }

  // What a size adds to the sum, which must not overflow.
  SEGSORT_DEVICE u64 summand(i64 index) const { return clamp<i64>(number(index), 0, row_length() + 1); }

  SEGSORT_DEVICE u32 faults_of_id(i64 index) const {
    const i64 id = number(index);
    const bool falls = id < number(greater<i64>(index - 1, 0)) && index % row_length() > 0;
    return (falls ? kFaultIdDecreases : 0) | (u64(id) >= u64(tables_.per_row) ? kFaultIdOutOfRange : 0);
  }

  // The first item of a row that has at least this id.
  SEGSORT_DEVICE i64 start_of_id(i64 row, i64 id) const {
    return first_true<i64>(0, row_length(), [&](i64 item) { return number(row * row_length() + item) >= id; });
  }

  // Of an integer of the caller's, extended to 64.
  SEGSORT_DEVICE u64 bits_at(const void* array, i64 index) const {
    if (tables_.is_wide) return simt::global(static_cast<const u64*>(array))[index];
    const u32 narrow = simt::global(static_cast<const u32*>(array))[index];
    return tables_.is_signed ? u64(i64{i32(narrow)}) : narrow;
  }

 private:
  SEGSORT_DEVICE i64 row_length() const { return job_.args().rows.length; }

  SEGSORT_DEVICE GivenSegment in_row(i64 row, i64 index) const {
    const SegmentArguments& segments = job_.args().segments;
    const auto between = [&](auto begin, auto end) {
      return GivenSegment::between(begin, end, row_length(), segments);
    };
    if (tables_.form == Form::kOffsets) {
      const u64 begin = bits_at(segments.begins, row * tables_.stride + index);
      const u64 end = bits_at(segments.ends, row * tables_.stride + index);
      return tables_.is_signed ? between(i64(begin), i64(end)) : between(begin, end);
    }
    if (tables_.form == Form::kIds) {
      const u64* starts = tables_.starts + row * (tables_.per_row + 1);
      return between(starts[index], starts[index + 1]);
    }
    const u64* starts = tables_.starts + row * tables_.per_row;
    return GivenSegment::of_size(starts[index] - starts[0], number(row * tables_.per_row + index), row_length(),
                                 segments);
  }

  const Job& job_;
  const Tables& tables_;
};

}  // namespace segsort::bounds
