// Several columns of keys.
#include <cmath>

#include "support/dispatch.h"
#include "support/limits.h"
#include "support/trace.h"

namespace test {
namespace {

using Columns = DeviceTest;

constexpr segsort_column kWide{{SEGSORT_F64}, SEGSORT_DESCENDING, SEGSORT_NAN_LAST, SEGSORT_NULLS_FIRST};

// These take three rounds, and columns and their nulls' bits lie across the rounds' borders.
const std::vector<segsort_column> kEight{{{SEGSORT_BOOL}},
                                         kWide,
                                         {{SEGSORT_I128}, 0, 0, SEGSORT_NULLS_LAST},
                                         {{SEGSORT_BF16}, 0, SEGSORT_NAN_TOTAL_ORDER},
                                         {{SEGSORT_U8}, SEGSORT_DESCENDING},
                                         {{SEGSORT_I32}},
                                         kWide,
                                         {{SEGSORT_F16}}};

TEST_F(Columns, EachHasItsOwnDirectionAndNulls) {
  Input input = make_input(kTwoColumns, {5}, Keys::kEqual);
  input.values = bytes_of<std::uint16_t>({0, 1, 2, 3, 4});
  input.columns = {{.keys = bytes_of<std::int16_t>({-1, 9, 2, 2, 8}), .masks = {{{0b01101}}}},
                   {.keys = bytes_of<float>({0, NAN, 6, 5, 7})}};
  const Output output = sort(kTwoColumns, input);
  EXPECT_EQ(output.values, bytes_of<std::uint16_t>({3, 2, 0, 4, 1}));
  EXPECT_EQ(output.columns[0].keys, bytes_of<std::int16_t>({2, 2, -1, 8, 9}));
  EXPECT_EQ(output.columns[0].mask[0] & 31, 0b00111);
}

TEST_F(Columns, MatchTheReference) {
  const Trace trace;
  EXPECT_TRUE(sorts_drawn_inputs(kTwoColumns, 9));
  Input input = make_input(kTwoColumns, {5, 3, 300}, Keys::kFew);
  input.segments.erase(input.segments.begin() + 1);
  input.copies_gaps = true;
  EXPECT_TRUE(sorts_right(kTwoColumns, input));
  EXPECT_TRUE(trace.took({Path::kGatherGaps}));
}

TEST_F(Columns, AnArgsortOfShortRowsNeedsNoScratch) {
  const Config config{.key = {},
                      .value = {SEGSORT_I32},
                      .offset = SEGSORT_NONE,
                      .index = SEGSORT_INDEX_IN_SEGMENT,
                      .flags = SEGSORT_BUILD_NO_KEYS_OUT,
                      .columns = {{{SEGSORT_U32}}, {{SEGSORT_F32}, SEGSORT_DESCENDING}}};
  EXPECT_EQ(Dispatch(config, make_input(config, {3000, 3000}, Keys::kSmooth)).args.scratch_size, 0);
  EXPECT_TRUE(sorts_drawn_inputs(config, 9));
}

TEST_F(Columns, WithNoNullsAreWrittenByTheSortItself) {
  const Config config{.key = {}, .columns = {{{SEGSORT_I32}, SEGSORT_DESCENDING}, {{SEGSORT_F32}}}};
  Input short_ones = make_input(config, {200, 56}, Keys::kExtremes);
  short_ones.max_segment_length = 200;
  EXPECT_EQ(Dispatch(config, short_ones).args.scratch_size, 0);
  EXPECT_TRUE(sorts_right(config, short_ones));
  EXPECT_TRUE(sorts_drawn_inputs(config, 9));
}

// Equal keys are only copied, and must still be split.
TEST_F(Columns, AreWrittenFromBucketsOfEqualKeys) {
  const Config config{.key = {}, .columns = {{{SEGSORT_I8}}, {{SEGSORT_U16}, SEGSORT_DESCENDING}}};
  Input input = make_input(config, {1000000}, Keys::kEqual);
  Random random(1);
  for (std::int64_t i = 0; i < input.num_items; ++i) {
    const std::uint64_t pair = random() % 100;
    input.columns[0].keys[i] = pair / 4;
    input.columns[1].keys[2 * i + pair / 4 % 2] = pair % 4;
  }
  const Trace trace;
  EXPECT_TRUE(sorts_right(config, input));
  EXPECT_TRUE(trace.took({Path::kLongSortBucketTooLong, Path::kLongSortEqualKeys}));
}

TEST_F(Columns, AreWrittenFromTallies) {
  const Config config{.key = {}, .columns = {{{SEGSORT_I8}, SEGSORT_DESCENDING}}};
  const Trace trace;
  EXPECT_TRUE(sorts_right(config, make_input(config, {kMostRankedItems + 1}, Keys::kRandomBits)));
  EXPECT_TRUE(trace.took({Path::kTallyRefill}));
}

TEST_F(Columns, UniquePairsAreWrittenWithTheirCounts) {
  const Config config{.algorithm = SEGSORT_UNIQUE,
                      .key = {},
                      .result = SEGSORT_I32,
                      .columns = {{{SEGSORT_I32}}, {{SEGSORT_F16}, SEGSORT_DESCENDING}}};
  EXPECT_TRUE(sorts_drawn_inputs(config, 9));
}

TEST_F(Columns, OfAnyTypesAreServedByAStandIn) {
  const std::vector<segsort_column> narrow{{{SEGSORT_BOOL}}, {{SEGSORT_BF16}, SEGSORT_DESCENDING},
                                           {{SEGSORT_I16}},  {{SEGSORT_F32}, 0, SEGSORT_NAN_FIRST},
                                           {{SEGSORT_F16}},  {{SEGSORT_I32}, SEGSORT_DESCENDING}};
  const std::vector<segsort_column> wide{{{SEGSORT_TIME}, SEGSORT_DESCENDING, SEGSORT_NAN_LAST}, {{SEGSORT_F64}}};
  for (const auto& columns : {narrow, wide, {{{SEGSORT_I64}}, {{SEGSORT_U8}}}}) {
    const Config config{.key = {}, .flags = SEGSORT_BUILD_STAND_IN | SEGSORT_BUILD_NO_CACHE, .columns = columns};
    for (const Keys kind : {Keys::kFew, Keys::kExtremes})
      EXPECT_TRUE(sorts_right(config, make_input(config, {3, 200, 1000}, kind)));
  }
}

using ColumnsSweep = ConfigTest;

TEST_P(ColumnsSweep, MatchesTheReference) { EXPECT_TRUE(sorts_drawn_inputs(GetParam(), 5)); }

INSTANTIATE_TEST_SUITE_P(, ColumnsSweep,
                         testing::Values(Config{.key = {},
                                                .value = {SEGSORT_I64},
                                                .offset = SEGSORT_I64,
                                                .index = SEGSORT_INDEX_IN_SEGMENT,
                                                .columns = kEight},
                                         Config{.key = {},
                                                .value = bytes(40, 4),
                                                .offset = SEGSORT_NONE,
                                                .columns = {{{SEGSORT_F64}, 0, SEGSORT_NAN_FIRST},
                                                            {{SEGSORT_BOOL}},
                                                            {{SEGSORT_BF16}, 0, SEGSORT_NAN_TOTAL_ORDER}}},
                                         Config{.algorithm = SEGSORT_UNIQUE,
                                                .key = {},
                                                .value = {SEGSORT_I32},
                                                .index = SEGSORT_INDEX_IN_ARRAY,
                                                .flags = SEGSORT_BUILD_NO_KEYS_OUT,
                                                .result = SEGSORT_I64,
                                                .columns = {{{SEGSORT_U8}}, kWide}},
                                         Config{.algorithm = SEGSORT_TOP_K,
                                                .key = {},
                                                .value = bytes(40, 4),
                                                .offset = SEGSORT_NONE,
                                                .k_per_segment = SEGSORT_I32,
                                                .columns = {kWide, kWide}},
                                         Config{.algorithm = SEGSORT_TOP_K,
                                                .key = {},
                                                .value = {SEGSORT_I32},
                                                .index = SEGSORT_INDEX_IN_ARRAY,
                                                .flags = SEGSORT_BUILD_BY_POSITION,
                                                .columns = {{{SEGSORT_I8}}, {{SEGSORT_BOOL}, SEGSORT_DESCENDING}}}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
