// Makes and compares arrays on the GPU.
#pragma once

#include <array>
#include <string_view>

#include "cuda_support.h"
#include "item_types.h"

namespace bench {

enum class Distribution {
  kRandom,
  kLowEntropy,
  kFew,
  kClustered,
  kSorted,
  kReversed,
  kEqual,
  kLogNormal,
  kRounded,
  kOutliers,
  kDroppedOut
};

constexpr std::array<std::string_view, 11> kDistributionNames{"random",  "low-entropy", "few",        "clustered",
                                                              "sorted",  "reversed",    "equal",      "log-normal",
                                                              "rounded", "outliers",    "dropped-out"};

void fill_keys(const Buffer& keys, const ItemTypes& types, Distribution distribution);

// With each value's own index.
void fill_values(const Buffer& values, const ItemTypes& types);

// Makes a random tenth of the items null, and gives them the greatest key. With NaNs, for f64, that is one, and a
// hundredth of the items get a lesser one.
void fill_nulls(const Buffer& mask, const Buffer& keys, const ItemTypes& types, bool with_nans);

bool same_bytes(const Buffer& a, const Buffer& b);

}  // namespace bench
