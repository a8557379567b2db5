// Reads and checks the caller's segments.
#pragma once

#include "items/operators.cuh"
#include "items/validity.cuh"

namespace segsort {

struct Segment {
  i64 index = 0;
  i64 begin = 0;
  i64 length = 0;
  i64 kept = length;

  SEGSORT_DEVICE i64 target(const Params& params) const { return kTopK ? index * params.top_k.k : begin; }
};

template <class Reader, class Number>
SEGSORT_DEVICE Number read_number(const Params& params, const void* numbers, i64 index) {
  return Reader::kExists ? call_reader<Reader, Number>(params, index)
                         : simt::global(static_cast<const Number*>(numbers))[index];
}

SEGSORT_DEVICE Segment segment_of(const Params& params, i64 index, i64 begin, i64 length) {
  Segment segment{index, begin, length};
  if constexpr (kTopK) segment.kept = lesser(length, params.top_k.k);
  if constexpr (kHasKPerSegment) {
    const auto k = read_number<KReader, KPerSegment>(params, params.top_k.k_per_segment, index);
    segment.kept = k > 0 ? i64(lesser(u64(k), u64(segment.kept))) : 0;
  }
  return segment;
}

// A faulty segment is reported, and counts as empty. So does one of which nothing is wanted.
SEGSORT_DEVICE Segment read_segment(const Params& params, i64 index) {
  const Segments& segments = params.segments;
  u64 begin = index * segments.longest;
  u64 length = segments.longest;
  if constexpr (kHasOffsets) {
    const auto first = read_number<BeginReader, Offset>(params, segments.begins, index);
    const auto end = read_number<EndReader, Offset>(params, segments.ends, index + (kEndIsNextBegin ? 1 : 0));
    begin = u64(first);
    length = end > first ? u64(end) - begin : 0;
    const u64 extent = params.num_items;
    const u32 faults = (begin > extent || u64(end) > extent ? kFaultOutOfRange : 0) |
                       (segments.longest != 0 && length > u64(segments.longest) ? kFaultTooLong : 0);
    if (length > 0 && faults != 0) {
      if (segments.faults != nullptr) simt::atomic_or(segments.faults, faults);
      return {};
    }
  }
  if (length == 0) {
    write_null_count(params, index, 0);
    return {};
  }
  const Segment segment = segment_of(params, index, i64(begin), i64(length));
  return kTopK && !kNullable && segment.kept == 0 ? Segment{} : segment;
}

}  // namespace segsort
