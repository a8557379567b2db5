// Reads and checks the caller's segments.
#pragma once

#include "io/operator.cuh"

namespace segsort {

struct Segment {
  i64 index = 0;
  i64 begin = 0;
  i64 length = 0;
  i64 kept = length;  // how many of its sorted items are wanted
};

// The items of a segment, as the caller gives them.
struct GivenSegment {
  u64 begin;
  u64 length;
  u32 faults;
};

// Rows of one length, side by side.
struct FixedRows {
  static constexpr bool kAreRows = true;
  static constexpr bool kHaveOneLength = true;
  using Offset = i64;

  const Arguments& args;

  SEGSORT_DEVICE GivenSegment operator[](i64 index) const {
    return {u64(index * args.segments.longest), u64(args.segments.longest), 0};
  }

  // The row of the item with this index. A double is exact enough for kMostItems, and quicker than a division.
  SEGSORT_DEVICE i64 row_of(i64 item) const { return i64((f64(item) + 0.5) * args.rows.rows_per_item); }
};

// The same rows, of which only the first items count.
template <class Number, class Reader>
struct RowsWithLengths : FixedRows {
  static constexpr bool kHaveOneLength = false;

  SEGSORT_DEVICE GivenSegment operator[](i64 index) const {
    const auto length = read_element<Reader, Number>(args, args.segments.lengths, index);
    const u32 faults = u64(length) <= u64(args.segments.longest) ? 0 : length > 0 ? kFaultTooLong : kFaultOutOfRange;
    return {u64(index * args.segments.longest), u64(length), faults};
  }
};

// A stateless reader serves both ends, and then a segment's end is the next one's begin.
template <class OffsetType, class BeginReader, class EndReader, bool kEndIsNextBegin>
struct Offsets {
  static constexpr bool kAreRows = false;
  static constexpr bool kHaveOneLength = false;
  using Offset = OffsetType;

  const Arguments& args;

  SEGSORT_DEVICE GivenSegment operator[](i64 index) const {
    const SegmentArguments& segments = args.segments;
    const auto begin = read_element<BeginReader, Offset>(args, segments.begins, index);
    const auto end = read_element<EndReader, Offset>(args, segments.ends, index + (kEndIsNextBegin ? 1 : 0));
    const u64 length = end > begin ? u64(end) - u64(begin) : 0;
    const u64 items = args.num_items;
    return {u64(begin), length,
            (u64(begin) > items || u64(end) > items ? kFaultOutOfRange : 0) |
                (segments.longest != 0 && length > u64(segments.longest) ? kFaultTooLong : 0)};
  }

  static SEGSORT_DEVICE i64 row_of(i64 /*item*/) { return 0; }
};

// Returns an empty Segment if there is nothing to do for this one. A faulty segment is reported.
template <class Job>
SEGSORT_DEVICE Segment read_segment(const Job& job, i64 index) {
  const GivenSegment given = job.segments()[index];
  if (given.length > 0 && given.faults != 0) {
    if (u32* faults = job.args().segments.faults) simt::atomic_or(faults, given.faults);
    return {};
  }
  if (given.length == 0) {
    job.sink(kOutput).validity().write_null_count(index, 0);
    return {};
  }
  const Segment segment{index, i64(given.begin), i64(given.length), job.window().kept(index, i64(given.length))};
  // Nulls are counted even where no item is wanted.
  return Job::Window::kMayDrop && !Job::Order::Nulls::kExist && segment.kept == 0 ? Segment{} : segment;
}

// A whole segment as a part.
template <class Job>
SEGSORT_DEVICE Part part_of(const Job& job, const Segment& segment) {
  return {segment.begin, segment.length, job.window().target(segment.index, segment.begin), segment.kept};
}

}  // namespace segsort
