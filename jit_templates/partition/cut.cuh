// The first step for a range: decide on its ways, its splitters and its chunks.
#pragma once

#include "block/merge_sort.cuh"
#include "partition/chunk.cuh"
#include "partition/sample_position.h"

namespace segsort {

constexpr int kSamplesPerThread = kItemsPerThread + 1;  // odd, for the merge sort
constexpr int kMostSamples = kBlock.threads * kSamplesPerThread;

struct CutStorage {
  Image samples[kMostSamples];
  Range<Image> range;
};

// Enough ways to make pieces of the aimed length, spread evenly over the fewest levels.
SEGSORT_DEVICE int way_bits_for(const Range<Image>& range) {
  const int bits = greater(2, bit_width(u64(range.part.length - 1) / kAimedPieceLength));
  const int way_bits = ceil_div(bits, ceil_div(bits, kMostWayBits));
  return range.stalled ? greater(way_bits, kEvenWayBits) : way_bits;
}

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

SEGSORT_DEVICE void cut_range(const Params& params, const Team& team, CutStorage& storage, int level, u32 index) {
  const Tables& tables = params.tables;
  Range<Image>& listed = ranges_of(tables, level)[index];
  const int way_bits = way_bits_for(listed);
  const bool stalled = listed.stalled;
  const int samples_per_way = lesser(kSamplesPerWay, kMostSamples >> way_bits);
  const int samples = stalled ? 0 : samples_per_way << way_bits;

  if (team.thread() == kBlock.threads - 1) {
    Range<Image> range = listed;
    range.way_bits = u8(way_bits);
    allot(range, tables.counters->levels[level & 1]);
    storage.range = range;
  }
  if (team.thread() < samples) {
    const KeyColumn keys = route_of(params, level).keys();
    const i64 stride = listed.part.length / samples;
#pragma unroll 4
    for (int i = team.thread(); i < samples; i += kBlock.threads) {
      storage.samples[i] = image_of(ordinal_at(keys, listed.part.begin + sample_position(i, stride)));
    }
  }
  team.sync();
  MergeSort<kSamplesPerThread, Ties::kFree, Image, ImageLess>(team, storage.samples, nullptr, {0, samples, samples}, {})
      .sort();

  const Range<Image>& range = storage.range;
  if (team.thread() == 0) listed = range;
  if (const int way = team.thread(); way < 1 << way_bits) {
    splitters_of(tables, range)[way] =
        stalled ? even_splitter(range, way) : sampled_splitter(range, storage.samples, samples_per_way, way);
  }
  open_chunks(tables, team, range, index);
}

}  // namespace segsort
