// CUB's stable ways to sort segments: the benchmark's peers, and the oracle of the large tests.
#pragma once

#include <vector>

#include "workload.h"

namespace bench {

enum class CubCall { kSegmentedSort, kSegmentedRadixSort, kRadixSortLoop, kMergeSort };
constexpr std::array<std::string_view, 4> kCubCallNames{"DeviceSegmentedSort", "DeviceSegmentedRadixSort",
                                                        "DeviceRadixSort", "DeviceMergeSort"};

// Those that might be the fastest, the likeliest first. kMergeSort, which takes a comparator but only one segment, is
// not among them.
std::vector<CubCall> cub_calls_for(const Workload& workload);

// Allocates the call's scratch, and returns work that enqueues the sort.
std::function<void()> prepare_cub(CubCall call, const Workload& workload, const Items& output);

}  // namespace bench
