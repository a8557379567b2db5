// The passes, in the order in which they take their share of a dispatch and are launched.
#pragma once

#include <array>

#include "passes/pass.h"

namespace segsort {

extern const Pass kBoundsPass, kMasksPass, kGapsPass, kClearPass, kPlanPass, kBunchPass, kPickPass, kSurveyPass,
    kSelectPass, kFilterPass, kRankRunsPass, kPartitionPass, kLongPiecesPass, kPiecesPass, kMergePass, kReorderPass,
    kSortedCopyPass, kPackPass, kTiesPass, kPlacePass, kQuantilesPass, kGatherPass, kFillNullsPass;

inline constexpr std::array kPasses{&kBoundsPass,    &kMasksPass,      &kGapsPass,       &kClearPass,  &kPlanPass,
                                    &kBunchPass,     &kPickPass,       &kSurveyPass,     &kSelectPass, &kFilterPass,
                                    &kRankRunsPass,  &kPartitionPass,  &kLongPiecesPass, &kPiecesPass, &kMergePass,
                                    &kReorderPass,   &kSortedCopyPass, &kPackPass,       &kTiesPass,   &kPlacePass,
                                    &kQuantilesPass, &kGatherPass,     &kFillNullsPass};

}  // namespace segsort
