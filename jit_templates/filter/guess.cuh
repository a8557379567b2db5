// The first step of a round: choose a threshold that a few more keys than are wanted will reach.
#pragma once

#include "block/merge_sort.cuh"
#include "partition/chunk.cuh"
#include "partition/sample_position.h"

namespace segsort {

// The ways of the filter. Keys above the threshold have none; in a sort, all are below it.
enum Mark { kBelow, kEqual, kNull };

// No key is above it.
constexpr Threshold kNoThreshold = Less::kExists ? Threshold(-1) : Threshold(kGreatestImage);

constexpr int kGuessItemsPerThread = 5;  // odd, for the merge sort

struct GuessStorage {
  Threshold samples[kBlock.threads * kGuessItemsPerThread];
};

SEGSORT_DEVICE i64 room_for(const Part& segment) {
  return kTopK && !Less::kExists
             ? room_for_candidates(segment.length, room_for_k(segment.kept, kNullable), kLongestPiece)
             : segment.length;
}

struct ThresholdLess {
  KeyColumn keys;

  SEGSORT_DEVICE bool operator()(Threshold a, Threshold b) const {
    if constexpr (!Less::kExists) return a < b;
    return a != kNoThreshold && (b == kNoThreshold || comes_before(keys, i64(a), i64(b)));
  }
};

// The number of samples among the wanted keys is near Poisson, so the one that ranks four deviations past its mean
// is among them about once in 100,000 times. Ends with a barrier.
SEGSORT_DEVICE Threshold sample_threshold(const KeyColumn& keys, const Team& team, GuessStorage& storage,
                                          const Part& segment) {
  const int samples = filter_samples(segment.length);
  const float mean = float(samples) * simt::divide_roughly(float(segment.kept), float(segment.length));
  const int rank = int(mean + 4.2F * simt::square_root_roughly(mean) + 2.5F);
  const i64 stride = segment.length / samples;
#pragma unroll 4
  for (int i = team.thread(); i < samples; i += kBlock.threads) {
    const i64 index = segment.begin + sample_position(i, stride);
    storage.samples[i] = null_bits<1>(keys.params, index, 1) != 0 ? kNoThreshold
                         : Less::kExists                          ? Threshold(index)
                                                                  : Threshold(image_of(ordinal_at(keys, index)));
  }
  team.sync();
  MergeSort<kGuessItemsPerThread, Ties::kFree, Threshold, ThresholdLess>(team, storage.samples, nullptr,
                                                                         {0, samples, samples}, {keys})
      .sort();
  return rank < samples ? storage.samples[rank] : kNoThreshold;
}

// After a miss, images are bisected, and a comparator lets all keys pass.
SEGSORT_DEVICE Threshold next_threshold(const Range<Image>& range) {
  return Less::kExists ? kNoThreshold : Threshold(range.low + (range.high - range.low) / 2);
}

SEGSORT_DEVICE void guess(const Params& params, const Team& team, GuessStorage& storage, int round, u32 index) {
  const Tables& tables = params.tables;
  const Range<Image>& range = ranges_of(tables, 0)[index];
  Selection<Threshold>& selection = selections_of(tables)[index];
  if (round == 0 && team.thread() == kBlock.threads - 1) {
    selection.spare_begin =
        kTopK ? i64(simt::atomic_add(&tables.counters->candidates, u64(room_for(range.part)))) : range.part.begin;
  }
  list_chunks(tables, team, range, index);
  zero_counts(tables, team, range.first_count, range.chunks << kMarkBits);
  const Threshold threshold = kTopK && round == 0
                                  ? sample_threshold(Route{params, kInput, kSpare}.keys(), team, storage, range.part)
                                  : next_threshold(range);
  if (team.thread() == 0) {
    selection.threshold = threshold;
    selection.in_round = !selection.settled;
  }
}

}  // namespace segsort
