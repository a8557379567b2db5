// Every size class, both sides of every boundary, and every kind of keys.
#include <algorithm>

#include "support/dispatch.h"
#include "support/limits.h"
#include "support/operator_configs.h"
#include "support/trace.h"

namespace test {
namespace {

constexpr int kMostPieceWarps = kPolicy.pieces.warps();

class SizeClasses : public ConfigTest {
 protected:
  // With top-k, all items are kept, so that segments reach the sort's passes.
  static Input keeping_all(const Lengths& lengths, Keys kind) {
    Input input = make_input(GetParam(), lengths, kind);
    input.k = GetParam().top_k() ? std::ranges::max(lengths) : 0;
    std::ranges::fill(input.k_per_segment, input.k);
    return input;
  }

  // Drawn masks may leave too few keys for the path that a test is after.
  static Input with_few_nulls(Input input) {
    Random random(4);
    if (GetParam().nullable()) input.masks = {make_mask(input.num_items, 0.05, 1, random)};
    return input;
  }

  const bool has_radix_keys_ = !GetParam().has_comparator();
  Trace trace_;
};

TEST_P(SizeClasses, EveryShortLength) {
  Lengths lengths;
  for (int length = 0; length <= kLongestShort + 1; ++length) lengths.push_back(length);
  EXPECT_TRUE(sorts_right(GetParam(), make_input(GetParam(), lengths, Keys::kRandomBits)));
  std::ranges::shuffle(lengths, Random(1));
  EXPECT_TRUE(sorts_right(GetParam(), make_input(GetParam(), lengths, Keys::kSmooth)));
  EXPECT_TRUE(trace_.took({Path::kPlanNarrowRows, Path::kPlanFullRows}));
}

// Enough of them for a warp to take a full batch.
TEST_P(SizeClasses, ManyTinySegments) {
  Random random(2);
  Lengths lengths(on_simulator() ? 3000 : 300000);
  for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(random() % (random() % 50 == 0 ? 300 : 10));
  for (const Keys kind : {Keys::kSmooth, Keys::kClustered})
    EXPECT_TRUE(sorts_right(GetParam(), make_input(GetParam(), lengths, kind)));
  EXPECT_TRUE(trace_.took({Path::kPlanFullBatches}));
}

TEST_P(SizeClasses, BothSidesOfEveryPieceClass) {
  Lengths lengths;
  for (std::int64_t edge = kPieceItemsPerWarp; edge <= kLongestPiece; edge += kPieceItemsPerWarp)
    lengths.insert(lengths.end(), {edge, edge + 1});
  for (std::int64_t power = 512; power <= kLongestPiece; power *= 2)
    lengths.insert(lengths.end(), {power - 1, power, power + 1});
  const Input input = keeping_all(lengths, Keys::kSmooth);
  EXPECT_TRUE(sorts_right(GetParam(), input));
  EXPECT_TRUE(!GetParam().nullable() || sorts_right(GetParam(), with_few_nulls(input)));
  EXPECT_TRUE(has_radix_keys_ ? trace_.took({Path::kBucketSort}) : trace_.avoided(Path::kBucketSort));
}

// With no hint, the mean length tells.
TEST_P(SizeClasses, BothSidesOfEveryLongPieceClass) {
  if (!has_radix_keys_ || GetParam().nullable() || GetParam().top_k()) return;
  Lengths lengths{0, 100, 5000, kLongestOnChip - 1, kLongestOnChip, kLongestOnChip + 1};
  for (std::int64_t edge = kLongestPiece; edge < kLongestOnChip; edge += kPieceItemsPerWarp)
    lengths.insert(lengths.end(), {edge, edge + 1});
  Input input = make_input(GetParam(), lengths, Keys::kSmooth);
  EXPECT_TRUE(sorts_right(GetParam(), input));
  EXPECT_TRUE(trace_.took({Path::kLongPieces, Path::kLongSortFirstRound}));
  EXPECT_TRUE(trace_.avoided(Path::kPiecesMergeSort));

  // The greatest key ties with the empty slots.
  input = make_input(GetParam(), lengths, Keys::kExtremes);
  input.keys_in_place = input.values_in_place = true;
  EXPECT_TRUE(sorts_right(GetParam(), input));
}

TEST_P(SizeClasses, MoreRoundsThanBlocks) {
  const Lengths lengths(on_simulator() ? 120 : 20000, 600);
  EXPECT_TRUE(sorts_right(GetParam(), make_input(GetParam(), lengths, Keys::kRandomBits)));
  EXPECT_TRUE(trace_.took({Path::kPiecesOneAfterAnother}));
}

TEST_P(SizeClasses, EveryKindOfKeys) {
  for (int kind = 0; kind < static_cast<int>(Keys::kCount); ++kind) {
    const Input input =
        make_input(GetParam(), {3, 8, 13, 32, 50, 128, 256, 300, 1000, 3000, 8000, 30000}, static_cast<Keys>(kind));
    EXPECT_TRUE(sorts_right(GetParam(), input)) << "keys of kind " << kind;
  }
  EXPECT_TRUE(sorts_right(GetParam(), with_few_nulls(keeping_all({256, 8000}, Keys::kManyClusters))));
  EXPECT_TRUE(trace_.took({Path::kPlanLoneLister}));
  if (!has_radix_keys_) return;
  EXPECT_TRUE(trace_.took({Path::kBucketSort, Path::kBucketSortAnotherRound, Path::kCrowdsZoom}));
  if (GetParam().value_size() == 0) return;
  EXPECT_TRUE(trace_.took({Path::kSettleTiesRound, Path::kBucketSortInTurn,
                           is_float(GetParam().key.kind) ? Path::kPlanAnotherRound : Path::kPlanWholeKeys}));
}

TEST_P(SizeClasses, OutliersNeedNoZoom) {
  if (!has_radix_keys_) return;
  EXPECT_TRUE(sorts_right(GetParam(), with_few_nulls(keeping_all({200, 256, 500, 1700, 4000}, Keys::kOutliers))));
  EXPECT_TRUE(trace_.took({Path::kEqualize}));
  EXPECT_TRUE(trace_.avoided(Path::kCrowdsZoom));
}

TEST_P(SizeClasses, RealKeysNeedNoMergeSort) {
  for (const Keys kind : {Keys::kOutliers, Keys::kOneFrequent, Keys::kFew, Keys::kClustered}) {
    Input input = with_few_nulls(keeping_all({200, 256, 1700, 4000, kLongestPiece}, kind));
    EXPECT_TRUE(sorts_right(GetParam(), input));
    EXPECT_TRUE(trace_.avoided(Path::kPiecesMergeSort)) << "keys of kind " << static_cast<int>(kind);
  }
  EXPECT_TRUE(!has_radix_keys_ || trace_.took({Path::kCrowdsZoom}));
  if (!has_radix_keys_ || is_float(GetParam().key.kind)) return;
  EXPECT_TRUE(sorts_right(GetParam(), with_few_nulls(keeping_all({256, 4000, kLongestPiece}, Keys::kPackedPairs))));
  EXPECT_TRUE(trace_.avoided(Path::kPiecesMergeSort));
}

TEST_P(SizeClasses, AsManyRunsAsAreRanked) {
  const int size = static_cast<int>(GetParam().key_size());
  const int runs = segsort::policy_for(90, {.key = {size, size}, .scalar_size = size}).rank_runs.most_runs;
  // The first leaves the last run's last tile empty.
  for (const auto& [length, kind] :
       {std::pair{std::int64_t{16 * 8192 + 1}, Keys::kSmooth}, {runs * kLongestPiece, Keys::kFew}}) {
    Input input = keeping_all({length}, kind);
    input.spends_scratch = true;
    input.keys_in_place = input.values_in_place = !GetParam().top_k();
    EXPECT_TRUE(matches_reference(GetParam(), input, sort(GetParam(), input)));
  }
  if (!GetParam().may_rank_runs()) return;
  EXPECT_TRUE(trace_.took({Path::kRankRunsTile}));
  EXPECT_TRUE(trace_.avoided(Path::kLongSortFirstRound));
}

// The blocks pair each class of more than half their warps with the one that fills the rest.
TEST_P(SizeClasses, PairedPieceClassesOfUnequalCounts) {
  Lengths lengths;
  for (int warps = 1; warps < kMostPieceWarps; ++warps)
    lengths.insert(lengths.end(), warps % 3 + (warps < 8 ? warps % 2 * 3 : 1), warps * kPieceItemsPerWarp - 5);
  EXPECT_TRUE(sorts_right(GetParam(), keeping_all(lengths, Keys::kSmooth)));
  EXPECT_TRUE(trace_.took({Path::kPiecesPairedClasses}));
}

// Each team gives up on the scales, and then takes them up again.
TEST_P(SizeClasses, RunsOfPiecesThatDefeatEveryScale) {
  const Lengths lengths(on_simulator() ? 40 : 2000, 8000);
  Input input = with_few_nulls(keeping_all(lengths, Keys::kLowEntropy));
  Random random(6);
  const Bytes others = make_keys(GetParam(), Keys::kOutliers, input.num_items / 4, random);
  std::ranges::copy_backward(others, input.keys.end());
  EXPECT_TRUE(sorts_right(GetParam(), input));
  if (!has_radix_keys_) return;
  EXPECT_TRUE(trace_.took({Path::kCrowdsZoom, Path::kSpreadStepNotTried}));
  EXPECT_TRUE(GetParam().value_size() == 0 || trace_.took({Path::kPiecesMergeSort}));
}

INSTANTIATE_TEST_SUITE_P(, SizeClasses,
                         testing::Values(kKeysOnly, kPairs, kWideArgsort, kLessPairs, kNullableKeys, kNullablePairs,
                                         kLargestWithIndices),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
