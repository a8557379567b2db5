// Reads and checks the caller's segments.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

struct Segment {
  i64 begin = 0;
  i64 length = 0;
};

// A faulty segment is reported, and counts as empty.
SEGSORT_DEVICE Segment read_segment(const Params& params, i64 index) {
  const Segments& segments = params.segments;
  if constexpr (!kHasOffsets) return {index * segments.longest, segments.longest};

  const Offset begin = simt::global(static_cast<const Offset*>(segments.begins))[index];
  const Offset end = simt::global(static_cast<const Offset*>(segments.ends))[index];
  if (end <= begin) return {};
  const u64 length = u64(end) - u64(begin);
  const u64 extent = params.num_items;
  const u32 faults = (u64(begin) > extent || u64(end) > extent ? kFaultOutOfRange : 0) |
                     (segments.longest != 0 && length > u64(segments.longest) ? kFaultTooLong : 0);
  if (faults == 0) return {i64(begin), i64(length)};
  if (segments.faults != nullptr) simt::atomic_or(segments.faults, faults);
  return {};
}

}  // namespace segsort
