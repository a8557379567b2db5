// The second step: mark each item of a chunk, with a bit for each Mark, and count the marks.
#pragma once

#include "passes/filter/sieve.cuh"

namespace segsort::filter {

// Lane i gets the marks of item i of the warp's stripes. Those of nulls and empty slots are arbitrary.
template <class Job, int kItems>
SEGSORT_DEVICE void compare_keys(const Job& job, const Team& team, const Span<kItems>& span,
                                 typename ThresholdOf<Job>::Value threshold, MarkRow& marks) {
  using Order = typename Job::Order;
  u32 has_key = ~0U;
  if constexpr (Order::kCallsOperator) {
    for_each_slot<kItems>(team, [&](Slot slot) {
      const bool is_null = Order::Nulls::kExist && (simt::shuffle(marks.of[kNull], slot.item) >> team.lane & 1) != 0;
      if (is_null || !holds(span, slot)) has_key ^= 1U << slot.item;
    });
  }
  const auto vote = [&](Slot slot, bool is_below, bool is_equal) {
    const u32 below = simt::ballot(is_below);
    const u32 equal = simt::ballot(is_equal);
    marks.of[kBelow] = team.lane == slot.item ? below : marks.of[kBelow];
    marks.of[kEqual] = team.lane == slot.item ? equal : marks.of[kEqual];
  };
  ThresholdOf<Job>::compare(job.order(), job.source_around(kInput, span.begin).keys(), team, span, threshold, has_key,
                            vote);
}

template <class Job>
SEGSORT_DEVICE void mark_chunk(const Job& job, const Team& team, u64 number) {
  using Threshold = ThresholdOf<Job>;
  constexpr int kItems = Job::kPolicy.filter.items_per_thread;
  constexpr int kSlots = Job::kPolicy.filter.threads * kItems;
  const ChunkOf<Job> chunk = chunk_numbered(job, number);
  const auto threshold = chunk.array.threshold;
  if (!chunk.array.in_round) return;
  const bool compares = Job::Window::kMayDrop && (Threshold::kMayMissAgain || threshold != Threshold::kNone);
  const auto validity = job.source(kInput).validity();

  const int row = team.warp * kItems + team.lane;  // the first kItems lanes of each warp have one
  MarkRow* stored = marks_of(job, chunk) + row;
  u32 counts[kMarks] = {};  // a chunk has fewer than 2^32 items
  const i64 end = chunk.array.part.begin + chunk.end();
  for (i64 begin = chunk.array.part.begin + chunk.begin(); begin < end; begin += kSlots) {
    const Span<kItems> span{{begin}, int(lesser<i64>(end - begin, kSlots))};
    const int items = team.lane < kItems ? clamp(span.length - row * kWarpSize, 0, kWarpSize) : 0;
    MarkRow marks{~0U, 0, validity.template null_bits<kWarpSize>(begin + row * kWarpSize, items)};
    if (compares) compare_keys(job, team, span, threshold, marks);
    const u32 valid = low_bits(items) & ~marks.of[kNull];
    marks.of[kBelow] &= valid;
    marks.of[kEqual] &= valid;
    if (items > 0) *stored = marks;
    stored += kSlots / kWarpSize;
#pragma unroll
    for (int mark = 0; mark < kMarks; ++mark) counts[mark] += simt::popcount(marks.of[mark]);
  }

  const u32 below = simt::warp_sum(counts[kBelow]);
  const u32 equal = simt::warp_sum(counts[kEqual]);
  const u32 nulls = Job::Order::Nulls::kExist ? simt::warp_sum(counts[kNull]) : 0;
  const u32 count = team.lane == kBelow ? below : team.lane == kEqual ? equal : team.lane == kNull ? nulls : 0;
  if (count > 0) count_tree(job, chunk.array.chunks, team.lane).add(chunk.index, count);
}

}  // namespace segsort::filter
