// SEGSORT_RANK and SEGSORT_UNIQUE, which both find the groups of equal keys.
#include <cmath>

#include "support/dispatch.h"
#include "support/limits.h"
#include "support/trace.h"

namespace test {
namespace {

using Ranks = DeviceTest;
using Unique = DeviceTest;

const Config kDenseRanks{
    .algorithm = SEGSORT_RANK, .key = {SEGSORT_I16}, .method = SEGSORT_RANK_DENSE, .result = SEGSORT_I32};

TEST_F(Ranks, TieForZerosNansAndNulls) {
  Input input = input_of(kAverageRanks, bytes_of<float>({NAN, 0, 7, -0.0F, -NAN, 5, -1}));
  input.masks = {{{0b1011011}}};
  EXPECT_EQ(sort(kAverageRanks, input).results, bytes_of<double>({6.5, 4.5, 1.5, 4.5, 6.5, 1.5, 3}));
}

TEST_F(Ranks, MatchTheReference) {
  const Trace trace;
  EXPECT_TRUE(sorts_drawn_inputs(kAverageRanks, 9));
  EXPECT_TRUE(sorts_drawn_inputs(kDenseRanks, 9));
  EXPECT_TRUE(trace.took(
      {Path::kRanksOnChip, Path::kRanksFromTheSortedCopy, Path::kRanksScattered, Path::kTiesGroupPastTheTile}));
}

TEST_F(Ranks, StartAnewInEachOfSeveralLongSegments) {
  for (const Config& config : {kAverageRanks, kDenseRanks}) {
    for (const Keys kind : {Keys::kFew, Keys::kSmooth})
      EXPECT_TRUE(sorts_right(config, make_input(config, {5 * kTileOfAnswers, 1, 9000, 0, 12345}, kind)));
  }
}

TEST_F(Ranks, OfLongPiecesAreWrittenOnChipBesideThoseOfLongerSegments) {
  const Trace trace;
  Lengths lengths{kLongestOnChip, 3 * kLongestOnChip, kLongestOnChip + 1, 7};
  lengths.resize(20, kLongestPiece + 1);
  EXPECT_TRUE(sorts_right(kDenseRanks, make_input(kDenseRanks, lengths, Keys::kFew)));
  EXPECT_TRUE(trace.took({Path::kLongPieces, Path::kRanksScattered}));
}

TEST_F(Ranks, OfALargeDispatchAreListedByStretches) {
  const Trace trace;
  Input input =
      make_input(kAverageRanks, {5 * kTileOfAnswers, 1, 9000, 0, 40000, kPolicy.place.fewest_items}, Keys::kFew);
  input.segments.pop_back();
  EXPECT_TRUE(sorts_right(kAverageRanks, input));
  EXPECT_TRUE(trace.took({Path::kRanksByStretches}));
}

TEST_F(Ranks, OfLongSegmentsAmongVeryManyShortOnes) {
  const Trace trace;
  Lengths lengths(3 * kTileOfAnswers, 2);
  lengths.front() = lengths.back() = 20000;
  EXPECT_TRUE(sorts_right(kDenseRanks, make_input(kDenseRanks, lengths, Keys::kFew)));
  EXPECT_TRUE(trace.took({Path::kPackManyEmpty}));
}

TEST_F(Ranks, OnChipNeedNoSortedCopy) {
  Input input = make_input(kDenseRanks, {kLongestPiece, 1, 1, kLongestPiece}, Keys::kSmooth);
  input.max_segment_length = kLongestPiece;
  const Trace trace;
  EXPECT_TRUE(sorts_right(kDenseRanks, input));
  EXPECT_TRUE(trace.avoided(Path::kRanksFromTheSortedCopy));
  EXPECT_LT(Dispatch(kDenseRanks, input).args.scratch_size, input.num_items);
  EXPECT_TRUE(sorts_right(kDenseRanks, make_input(kDenseRanks, Lengths(40, 1), Keys::kSmooth)));
}

TEST_F(Unique, PacksTheSegmentsInTheirOrder) {
  using Words = std::vector<std::uint32_t>;
  const Input input = input_of(kUniqueKeys, bytes_of(Words{4, 4, 9, 2, 4, 2, 2}), {{3, 7}, {2, 2}, {0, 2}});
  const Output output = sort(kUniqueKeys, input);
  EXPECT_EQ(elements_of<std::uint32_t>(output.keys), (Words{2, 4, 4, kGap, kGap, kGap, kGap}));
  EXPECT_EQ(elements_of<std::uint32_t>(output.results), (Words{3, 1, 2, kGap, kGap, kGap, kGap}));
  EXPECT_EQ(elements_of<std::uint32_t>(output.offsets), (Words{0, 2, 2, 3}));
}

TEST_F(Unique, MatchesTheReference) {
  const Trace trace;
  EXPECT_TRUE(sorts_drawn_inputs(kUniqueKeys, 9));
  EXPECT_TRUE(trace.took({Path::kTiesSegmentsApart}));
}

TEST_F(Unique, OfManySegmentsMostOfThemEmpty) {
  const Trace trace;
  Random random(1);
  Lengths lengths(5000);
  for (std::int64_t& length : lengths)
    length = std::max<std::int64_t>(static_cast<std::int64_t>(random() % 40) - 25, 0);
  lengths.insert(lengths.begin() + 100, 3000, 0);
  EXPECT_TRUE(sorts_right(kUniqueKeys, make_input(kUniqueKeys, lengths, Keys::kFew)));
  EXPECT_TRUE(trace.took({Path::kRunningSumsLaterBatch}));

  // So many at the start, at the edge of a tile, within one, and at the end, that a later launch writes their offsets.
  lengths.clear();
  for (const std::int64_t length :
       {std::int64_t{kTileOfAnswers}, std::int64_t{5}, std::int64_t{300}, std::int64_t{0}}) {
    lengths.insert(lengths.end(), 2 * kTileOfAnswers + 1, 0);
    lengths.push_back(length);
  }
  EXPECT_TRUE(sorts_right(kUniqueKeys, make_input(kUniqueKeys, lengths, Keys::kFew)));
  EXPECT_TRUE(sorts_right(kUniqueKeys, make_input(kUniqueKeys, Lengths(2 * kTileOfAnswers, 0), Keys::kFew)));
  EXPECT_TRUE(trace.took({Path::kPackManyEmpty}));
}

TEST_F(Unique, OfSegmentsThatEndWithATileOrAreMissing) {
  for (const Lengths& lengths : {Lengths{kTileOfAnswers, 0, kTileOfAnswers, 0}, Lengths{0, 0}, Lengths{}})
    EXPECT_TRUE(sorts_right(kUniqueKeys, make_input(kUniqueKeys, lengths, Keys::kFew)));
}

using TiesSweep = ConfigTest;

TEST_P(TiesSweep, MatchesTheReference) { EXPECT_TRUE(sorts_drawn_inputs(GetParam(), 9)); }

INSTANTIATE_TEST_SUITE_P(, TiesSweep,
                         testing::Values(Config{.algorithm = SEGSORT_RANK,
                                                .key = {SEGSORT_F64},
                                                .offset = SEGSORT_NONE,
                                                .order = SEGSORT_DESCENDING,
                                                .result = SEGSORT_I64},
                                         Config{.algorithm = SEGSORT_RANK,
                                                .key = bytes(40, 4),
                                                .null_order = SEGSORT_NULLS_LAST,
                                                .ordering = &kProjectFloat,
                                                .method = SEGSORT_RANK_MIN,
                                                .result = SEGSORT_F32},
                                         Config{.algorithm = SEGSORT_RANK,
                                                .key = {SEGSORT_I32},
                                                .offset = SEGSORT_NONE,
                                                .length = SEGSORT_U64,
                                                .ordering = &kLessInt,
                                                .method = SEGSORT_RANK_MAX,
                                                .result = SEGSORT_U32},
                                         Config{.algorithm = SEGSORT_UNIQUE,
                                                .key = {SEGSORT_F16},
                                                .value = {SEGSORT_I64},
                                                .offset = SEGSORT_NONE,
                                                .index = SEGSORT_INDEX_IN_ARRAY,
                                                .null_order = SEGSORT_NULLS_LAST,
                                                .result = SEGSORT_I64}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
