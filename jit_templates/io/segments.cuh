// Reads and checks the caller's segments.
#pragma once

#include "io/given_segment.h"
#include "io/operator.cuh"

namespace segsort {

struct Segment {
  i64 index = 0;
  i64 begin = 0;
  i64 length = 0;
  i64 kept = length;  // how many of its sorted items are wanted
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

  SEGSORT_DEVICE i64 row_of(i64 item) const { return args.rows.row_of(item); }
};

// The same rows, of which only the first items count.
template <class Number, class Reader>
struct RowsWithLengths : FixedRows {
  static constexpr bool kHaveOneLength = false;

  SEGSORT_DEVICE GivenSegment operator[](i64 index) const {
    return GivenSegment::of_row(index, read_element<Reader, Number>(args, args.segments.lengths, index), args.segments);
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
    if constexpr (BeginReader::kExists) {
      if (segments.reported != nullptr && (segments.reported[index >> 5] >> (index & 31) & 1) != 0)
        return {u64(begin), 0, kFaultReported};
    }
    if (are_surely_sound(Bits(begin), Bits(end))) [[likely]]
      return {Bits(begin), Bits(Bits(end) - Bits(begin)), 0};
    return GivenSegment::between(begin, end, args.num_items, segments);
  }

  static SEGSORT_DEVICE i64 row_of(i64 /*item*/) { return 0; }

 private:
  using Bits = Unsigned<sizeof(Offset)>;

  // A quicker test, in the offsets' own width.
  SEGSORT_DEVICE bool are_surely_sound(Bits begin, Bits end) const {
    return begin <= end && end <= args.segments.surely_in_range && end - begin <= args.segments.surely_short;
  }
};

// An empty Segment if there is nothing to do for this one, as for one that is faulty: see io/faults.cuh.
template <class Job>
SEGSORT_DEVICE Segment segment_of(const Job& job, i64 index, const GivenSegment& given) {
  if (given.faults != 0) return {};
  if (given.length == 0) {
    job.sink(kOutput).validity().write_null_count(index, 0);
    return {};
  }
  const Segment segment{index, i64(given.begin), i64(given.length), job.window().kept(index, i64(given.length))};
  // Nulls are counted even where no item is wanted.
  return Job::Window::kMayDrop && !Job::Order::Nulls::kExist && segment.kept == 0 ? Segment{} : segment;
}

template <class Job>
SEGSORT_DEVICE Segment read_segment(const Job& job, i64 index) {
  return segment_of(job, index, job.segments()[index]);
}

// A whole segment as a part.
template <class Job>
SEGSORT_DEVICE Part part_of(const Job& job, const Segment& segment) {
  return {segment.begin, segment.length, job.window().target(segment.index, segment.begin), segment.kept};
}

}  // namespace segsort
