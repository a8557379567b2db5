// The passes, in the order of a handle's kernels, and what some of them tell the route.
#pragma once

#include <algorithm>
#include <array>

#include "passes/pass.h"

namespace segsort {

extern const Pass kBoundsPass, kMasksPass, kGapsPass, kClearPass, kPlanPass, kBunchPass, kPickPass, kSurveyPass,
    kSelectPass, kFilterPass, kRankRunsPass, kLongSortPass, kLongPiecesPass, kPiecesPass, kTallyPass, kReorderPass,
    kPackPass, kTiesPass, kPlacePass, kCumulatePass, kQuantilesPass, kGatherPass, kGroupsPass, kFoundPass,
    kFillNullsPass, kNucleusPass, kCopyPass;

inline constexpr std::array kPasses{
    &kBoundsPass, &kMasksPass,   &kGapsPass,   &kClearPass,     &kPlanPass,     &kBunchPass,      &kPickPass,
    &kSurveyPass, &kSelectPass,  &kFilterPass, &kRankRunsPass,  &kLongSortPass, &kLongPiecesPass, &kPiecesPass,
    &kTallyPass,  &kReorderPass, &kPackPass,   &kTiesPass,      &kPlacePass,    &kCumulatePass,   &kQuantilesPass,
    &kGatherPass, &kGroupsPass,  &kFoundPass,  &kFillNullsPass, &kNucleusPass,  &kCopyPass};

inline std::size_t index_of_pass(std::string_view name) {
  return std::ranges::find(kPasses, name, &Pass::name) - kPasses.begin();
}

inline std::size_t index_of(const Pass& pass) { return std::ranges::find(kPasses, &pass) - kPasses.begin(); }

// Longer segments must not overlap, and the bounds pass searches for those that do.
i64 longest_window(const Route& route);
bool searches_overlaps(const Route& route);

// Whether the gaps pass finds the gaps, or else copies all items.
bool finds_gaps(const Route& route);

// In a selection with offsets, longer segments are listed. In any selection, those longer than the second are surveyed.
i64 longest_unlisted(const Route& route);
i64 longest_unsurveyed(const Route& route);

// What the filter of a top-k passes on: of all long segments together, and of one.
i64 most_candidates(const Route& route);
i64 most_candidates_of_one(const Route& route);

// Of the sort of long segments.
bool has_coarse_ranges(const Route& route);
i64 ring_tiles(const Route& route);

}  // namespace segsort
