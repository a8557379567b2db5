// Where one path ends and the next begins, on an H100 and for items of the usual sizes.
#pragma once

#include <cstdint>

#include "policy.h"

namespace test {

constexpr segsort::Policy kPolicy{};

constexpr std::int64_t kLongestShort = kPolicy.plan.longest();
constexpr std::int64_t kPieceItemsPerWarp = kPolicy.pieces.tile.slots_per_warp();
constexpr std::int64_t kLongestPiece = kPolicy.pieces.longest();
constexpr std::int64_t kLongestOnChip = segsort::kLongestOnChip;
constexpr std::int64_t kMostSelected = kPolicy.select.most_k();
constexpr std::int64_t kTileOfAnswers = kPolicy.answer.tile_items();
constexpr std::int64_t kMostRankedItems = kPolicy.rank_runs.most_runs * kLongestPiece;

constexpr auto kLongSort = segsort::policy_for(90, {.key = {4, 4}, .scalar_size = 4}).long_sort;
constexpr std::int64_t kLongestFine = kLongSort.longest_fine_of_few();

}  // namespace test
