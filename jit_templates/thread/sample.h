// Where a long array is sampled. Tests use this to build keys that defeat the sample.
#pragma once

#include "basics.h"

namespace segsort {

// One position in each stride, scrambled so that periodic keys are sampled fairly.
constexpr i64 sample_position(u32 sample, i64 stride, u32 salt = 0) {
  u32 hash = (sample + 1 + salt) * 0x9e3779b1U;
  hash = (hash ^ hash >> 15) * 0x85ebca6bU;
  hash ^= hash >> 13;
  return sample * stride + (stride * (hash >> 17) >> 15);
}

// The same, but in clusters of neighbours, which share a read of memory.
constexpr i64 clustered_sample_position(u32 sample, i64 stride, u32 cluster, u32 salt = 0) {
  return cluster * sample_position(sample / cluster, stride, salt) + sample % cluster;
}

}  // namespace segsort
