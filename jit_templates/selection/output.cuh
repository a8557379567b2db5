// Writes the items that a selection has found.
#pragma once

#include "io/mover.cuh"
#include "selection/segment_keys.cuh"

namespace segsort {

// The item at `position` in its segment goes to place `place` of that segment's output, if so many are kept.
template <class Key>
struct Selected {
  int place;
  i64 position;
  Key key;
};

// Most keys follow from their full keys, and need not be read again. Without kKnowsKey, all are read.
template <bool kKnowsKey, class Job, class Key>
SEGSORT_DEVICE void write_selected(const Job& job, const Segment& segment, const Selected<Key>& item) {
  using Encoding = typename Job::Order::Encoding;
  const bool is_kept = item.place < int(segment.kept);
  const i64 target = job.window().target(segment.index, segment.begin) + item.place;
  const auto source = job.input_of(segment);
  const auto sink = job.sink(kOutput);
  const Anchor anchor{segment.begin + item.position, item.position};
  if (sink.takes_keys()) {
    const Mover mover(source.keys(), sink.keys());
    bool is_known = false;
    if constexpr (kKnowsKey && Job::kTraits.keys_are_scalars && !Job::Order::Nulls::kExist) {
      is_known = Encoding::is_unique({item.key, item.key});
      mover.put(is_kept && is_known, target, job.order().encoding().decode(item.key));
    }
    mover.move(anchor, {{is_kept && !is_known, 0, target}});
  }
  if constexpr (Job::Source::kHasValues) Mover(source.values(), sink.values()).move(anchor, {{is_kept, 0, target}});
}

// The same with the items' validity, for a warp whose lanes have neighbouring places of one segment. Those past the
// last place have any of its positions.
template <bool kKnowsKey, class Job, class Key>
SEGSORT_DEVICE void write_selected_row(const Job& job, const Segment& segment, const Selected<Key>& item) {
  write_selected<kKnowsKey>(job, segment, item);
  if constexpr (Job::Order::Nulls::kExist) {
    const u32 written = simt::ballot(item.place < int(segment.kept));
    const u32 nulls = simt::ballot(SegmentKeys<Job>(job, segment).is_null(item.position));
    const i64 target = job.window().target(segment.index, segment.begin) + item.place;
    if (lane_index() == 0) job.sink(kOutput).validity().write_bits(target, written, written & ~nulls);
  }
}

}  // namespace segsort
