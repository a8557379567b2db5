// Where a range is sampled. Tests use this to build keys that defeat the sample.
#pragma once

#include "params.h"

namespace segsort {

constexpr int kSamplesPerWay = 32;

// The samples from which a top-k filter takes its threshold.
constexpr int filter_samples(i64 length) { return length < 1 << 20 ? 512 : 1024; }

// One position in each stride, scrambled so that periodic keys are sampled fairly.
constexpr i64 sample_position(u32 sample, i64 stride) {
  u32 hash = (sample + 1) * 0x9e3779b1U;
  hash = (hash ^ hash >> 15) * 0x85ebca6bU;
  hash ^= hash >> 13;
  return sample * stride + (stride * (hash >> 17) >> 15);
}

// A cut takes its samples in fours, which share a read of memory.
constexpr i64 cut_sample_position(u32 sample, i64 stride) {
  return 4 * sample_position(sample / 4, stride) + sample % 4;
}

}  // namespace segsort
