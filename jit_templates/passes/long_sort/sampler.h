// The places of a range that are sampled, in rising order. Tests use this to build keys that defeat the sample.
#pragma once

#include "passes/long_sort/policy.h"
#include "thread/sample.h"

namespace segsort::long_sort {

template <Policy kPolicy>
class Sampler {
 public:
  Sampler() = default;
  constexpr Sampler(i64 length, u64 salt)
      : count_(int(
            lesser(length, round_up<i64>(clamp<i64>(length / kPolicy.items_per_sample, kMost / 4, kMost), kCluster)))),
        is_clustered_(count_ < length && length < kPolicy.clusters_below),
        stride_(length / count_),
        salt_(u32(salt * 0x9e3779b97f4a7c15 >> 32)) {}

  [[nodiscard]] constexpr int count() const { return count_; }

  [[nodiscard]] constexpr i64 position(int sample) const {
    if (!is_clustered_) return sample_position(sample, stride_, salt_);
    return clustered_sample_position(sample, stride_, kCluster, salt_);
  }

 private:
  static constexpr int kMost = kPolicy.most_samples();
  static constexpr int kCluster = kPolicy.sample_cluster;

  int count_;
  bool is_clustered_;
  i64 stride_;
  u32 salt_;
};

}  // namespace segsort::long_sort
