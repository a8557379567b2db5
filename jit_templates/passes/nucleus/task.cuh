// What the warp that leads a block asks of the others, its workers, and what they tell it.
#pragma once

#include "block/cut.cuh"
#include "passes/nucleus/depths.cuh"
#include "passes/nucleus/list.cuh"
#include "passes/nucleus/scan.cuh"
#include "passes/nucleus/tally.cuh"

namespace segsort::nucleus {

enum class Kind : int {
  kCountMaxima,
  kWeighMaxima,
  kTallyByDepth,
  kTallyByWords,
  kGatherByDepth,
  kGatherByWords,
  kMeet,
  kFinish
};

// In a tally of the maxima's weights, these bits count them.
inline constexpr u64 kGroupBits = 0xffff;

// What a gather has seen.
struct Seen {
  u64 weight_before = 0;  // only by words
  u32 count_before = 0;
  u32 for_draw = 0;          // of those
  Bounds<u32> keys{~0U, 0};  // of the span's items

  SEGSORT_DEVICE void add_key_of(u64 word) {
    keys = {lesser(keys.low, u32(word >> 32)), greater(keys.high, u32(word >> 32))};
  }

  SEGSORT_DEVICE void join(const Seen& other) {
    weight_before += other.weight_before;
    count_before += other.count_before;
    for_draw += other.for_draw;
    keys = {lesser(keys.low, other.keys.low), greater(keys.high, other.keys.high)};
  }

  // For a whole warp.
  SEGSORT_DEVICE Seen of_warp() const {
    return {warp_sum(weight_before),
            simt::warp_sum(count_before),
            simt::warp_sum(for_draw),
            {warp_min(keys.low), warp_max(keys.high)}};
  }
};

// The shared memory of a search. A task starts and ends with a barrier of the whole block, and the leader also comes to
// each barrier of the crew in between.
template <class Job>
struct Board {
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;

  Kind kind;
  Weigher measure;  // what the task sums: weights, or counts
  BinSpan<kPolicy> by_depth;
  WordSpan by_words;
  Weigher weigher;  // of the row

  typename Scan<Job>::Storage scan;
  typename Tally<Job>::Storage tally;
  typename List<Job>::Storage list;
  Seen seen[CrewOf<Job>::kWarps];

  SEGSORT_DEVICE Bins<u64> bins_of_words() const { return {by_words.words, bit_width(kPolicy.bins()) - 1}; }
};

}  // namespace segsort::nucleus
