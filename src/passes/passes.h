// The passes, in the order in which they take their share of a dispatch and are launched.
#pragma once

#include <algorithm>
#include <array>

#include "passes/pass.h"

namespace segsort {

extern const Pass kBoundsPass, kMasksPass, kGapsPass, kClearPass, kPlanPass, kBunchPass, kPickPass, kSurveyPass,
    kSelectPass, kFilterPass, kRankRunsPass, kPartitionPass, kLongPiecesPass, kPiecesPass, kMergePass, kReorderPass,
    kSortedCopyPass, kPackPass, kTiesPass, kPlacePass, kQuantilesPass, kGatherPass, kFillNullsPass, kCopyPass;

inline constexpr std::array kPasses{&kBoundsPass,    &kMasksPass,      &kGapsPass,       &kClearPass,  &kPlanPass,
                                    &kBunchPass,     &kPickPass,       &kSurveyPass,     &kSelectPass, &kFilterPass,
                                    &kRankRunsPass,  &kPartitionPass,  &kLongPiecesPass, &kPiecesPass, &kMergePass,
                                    &kReorderPass,   &kSortedCopyPass, &kPackPass,       &kTiesPass,   &kPlacePass,
                                    &kQuantilesPass, &kGatherPass,     &kFillNullsPass,  &kCopyPass};

inline std::size_t index_of_pass(std::string_view name) {
  return std::ranges::find(kPasses, name, &Pass::name) - kPasses.begin();
}

}  // namespace segsort
