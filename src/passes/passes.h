// The passes, in the order in which they take their share of a dispatch and are launched.
#pragma once

#include <array>

#include "passes/pass.h"

namespace segsort {

extern const Pass kClearPass, kPlanPass, kFilterPass, kRankRunsPass, kPartitionPass, kPiecesPass, kMergePass;

inline constexpr std::array kPasses{&kClearPass,     &kPlanPass,   &kFilterPass, &kRankRunsPass,
                                    &kPartitionPass, &kPiecesPass, &kMergePass};

}  // namespace segsort
