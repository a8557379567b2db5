// Reads and checks the caller's segments.
#pragma once

#include "items/operators.cuh"

namespace segsort {

struct Segment {
  i64 begin = 0;
  i64 length = 0;
};

template <class Reader>
SEGSORT_DEVICE Offset read_offset(const Params& params, const void* offsets, i64 index) {
  return Reader::kExists ? call_reader<Reader, Offset>(params, index)
                         : simt::global(static_cast<const Offset*>(offsets))[index];
}

// A faulty segment is reported, and counts as empty.
SEGSORT_DEVICE Segment read_segment(const Params& params, i64 index) {
  const Segments& segments = params.segments;
  if constexpr (!kHasOffsets) return {index * segments.longest, segments.longest};

  const Offset begin = read_offset<BeginReader>(params, segments.begins, index);
  const Offset end = read_offset<EndReader>(params, segments.ends, index + (kEndIsNextBegin ? 1 : 0));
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
