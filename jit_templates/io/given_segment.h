// What makes a segment faulty, apart from other segments.
#pragma once

#include "io/arguments.h"
#include "simt/scalar.h"

namespace segsort {

// The items of a segment, as the caller gives them.
struct GivenSegment {
  u64 begin;
  u64 length;
  u32 faults;
  u64 end = begin + length;  // which may be before the begin

  // Of a pair of offsets into so many items. An empty one may lie anywhere.
  template <class Offset>
  static SEGSORT_DEVICE GivenSegment between(Offset begin, Offset end, u64 items, const SegmentArguments& segments) {
    const u64 length = end > begin ? u64(end) - u64(begin) : 0;
    const u32 of_items = (u64(begin) > items || u64(end) > items ? kFaultOutOfRange : 0) |
                         (segments.longest != 0 && length > u64(segments.longest) ? kFaultTooLong : 0);
    return {u64(begin), length, end > begin ? of_items : end < begin ? segments.fault_if_reversed : 0, u64(end)};
  }

  // Of the first items of a row.
  template <class Number>
  static SEGSORT_DEVICE GivenSegment of_row(i64 row, Number length, const SegmentArguments& segments) {
    const u32 faults = u64(length) <= u64(segments.longest) ? 0 : length > 0 ? kFaultTooLong : kFaultOutOfRange;
    return {u64(row * segments.longest), u64(length), faults};
  }

  static SEGSORT_DEVICE GivenSegment of_size(u64 begin, i64 size, u64 items, const SegmentArguments& segments) {
    return size < 0 ? GivenSegment{begin, 0, kFaultNegativeSize, begin + size}
                    : between(begin, begin + size, items, segments);
  }
};

}  // namespace segsort
