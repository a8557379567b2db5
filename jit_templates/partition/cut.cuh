// The first step for a range: choose its splitters.
#pragma once

#include "block/merge_sort.cuh"
#include "partition/chunk.cuh"
#include "partition/sample_position.h"

namespace segsort {

constexpr int kSamplesPerThread = kItemsPerThread + 1;  // odd, for the merge sort
constexpr int kShortRow = 5;
constexpr int kMostSamples = kBlock.threads * kSamplesPerThread;

struct CutStorage {
  Image samples[kMostSamples];
};

// A key that is chosen twice is frequent, and gets a way to itself, which needs no more sorting.
SEGSORT_DEVICE Image sampled_splitter(const Range<Image>& range, const Image* samples, int samples_per_way, int way) {
  const int last_way = (1 << range.way_bits) - 1;
  const auto chosen = [&](int w) { return w >= last_way ? range.high : samples[(w + 1) * samples_per_way - 1]; };
  const Image image = chosen(way);
  const bool starts_repeat = way < last_way && chosen(way + 1) == image && (way == 0 || chosen(way - 1) != image);
  return starts_repeat && image > range.low ? image - 1 : image;
}

// Ways of equal width shrink the bounds whatever the keys, so partitioning always ends.
SEGSORT_DEVICE Image even_splitter(const Range<Image>& range, int way) {
  const Image span = range.high - range.low;
  const Image last_of_first = span >> range.way_bits;
  return range.low + lesser<Image>(span, (last_of_first + 1) * way + last_of_first);
}

template <int kItems>
SEGSORT_DEVICE void sort_samples(const Team& team, CutStorage& storage, int samples) {
  MergeSort<kItems, Ties::kFree, Image, ImageLess>(team, storage.samples, nullptr, {0, samples, samples}, {}).sort();
}

SEGSORT_DEVICE void cut_range(const Params& params, const Team& team, CutStorage& storage, int level, u32 index) {
  const Tables& tables = params.tables;
  const Range<Image>& range = ranges_of(tables, level)[index];
  const int way_bits = range.way_bits;
  const bool stalled = range.stalled;
  const int samples_per_way = lesser(kSamplesPerWay, kMostSamples >> way_bits);
  const int samples = stalled || range.fills ? 0 : samples_per_way << way_bits;

  if (team.thread() < samples) {
    const KeyColumn keys = route_of(params, level).keys();
    const i64 stride = range.part.length / samples;
#pragma unroll 8
    for (int i = team.thread(); i < samples; i += kBlock.threads) {
      storage.samples[i] = image_of(ordinal_at(keys, range.part.begin + cut_sample_position(i, stride)));
    }
  }
  list_chunks(tables, team, range, index);
  if (kMayFill && simt::uniform(range.fills) != 0) return;
  team.sync();
  // A pass takes as long as a thread's row.
  if (samples <= kShortRow * kBlock.threads) {
    sort_samples<kShortRow>(team, storage, samples);
  } else {
    sort_samples<kSamplesPerThread>(team, storage, samples);
  }

  if (const int way = team.thread(); way < 1 << way_bits) {
    splitters_of(tables, range)[way] =
        stalled ? even_splitter(range, way) : sampled_splitter(range, storage.samples, samples_per_way, way);
  }
}

}  // namespace segsort
