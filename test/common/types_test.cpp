// Every type and option of a build, on seeded inputs that reach every kernel.
#include <algorithm>

#include "support/dispatch.h"
#include "support/limits.h"
#include "support/trace.h"

namespace test {
namespace {

constexpr std::uint32_t kDown = SEGSORT_DESCENDING;
constexpr std::uint32_t kBitRange = SEGSORT_BUILD_BIT_RANGE;
constexpr std::uint32_t kNoKeysOut = SEGSORT_BUILD_NO_KEYS_OUT;

// Each choice of each field appears, with the others varied.
const std::vector<Config> kConfigs{
    {.key = {SEGSORT_BOOL}, .value = {SEGSORT_U16}, .offset = SEGSORT_U32},
    {.key = {SEGSORT_I8}, .order = kDown},
    {.key = {SEGSORT_U8}, .value = {SEGSORT_I32}, .offset = SEGSORT_NONE, .index = SEGSORT_INDEX_IN_ARRAY},
    {.key = {SEGSORT_I16}, .value = {SEGSORT_U128}, .offset = SEGSORT_U64},
    {.key = {SEGSORT_U16}, .offset = SEGSORT_NONE},
    {.key = {SEGSORT_I32}, .value = bytes(12, 4), .order = kDown},
    {.key = {SEGSORT_I32}, .value = bytes(256, 16), .flags = kNoKeysOut},
    {.key = {SEGSORT_U32}, .value = bytes(37, 1), .offset = SEGSORT_I64},
    {.key = {SEGSORT_U64}},
    {.key = {SEGSORT_TIME}},
    {.key = {SEGSORT_I128}, .order = kDown},
    {.key = {SEGSORT_U128}, .value = {SEGSORT_U8}},
    {.key = {SEGSORT_F16}, .nan_order = SEGSORT_NAN_FIRST},
    {.key = {SEGSORT_F16},
     .value = {SEGSORT_U64},
     .index = SEGSORT_INDEX_IN_ARRAY,
     .order = kDown,
     .nan_order = SEGSORT_NAN_LAST},
    {.key = {SEGSORT_BF16},
     .value = {SEGSORT_U32},
     .offset = SEGSORT_NONE,
     .index = SEGSORT_INDEX_IN_SEGMENT,
     .order = kDown,
     .flags = kNoKeysOut},
    {.key = {SEGSORT_F32}, .order = kDown, .nan_order = SEGSORT_NAN_TOTAL_ORDER},
    {.key = {SEGSORT_F32}, .value = {SEGSORT_F64}, .order = kDown, .nan_order = SEGSORT_NAN_FIRST},
    {.key = {SEGSORT_F64}, .nan_order = SEGSORT_NAN_TOTAL_ORDER},
    {.key = {SEGSORT_F64}, .value = {SEGSORT_U64}, .nan_order = SEGSORT_NAN_LAST},
    {.key = {SEGSORT_I16}, .order = kDown, .flags = kBitRange, .begin_bit = 3, .end_bit = 16},
    {.key = {SEGSORT_I64}, .value = {SEGSORT_I32}, .flags = kBitRange, .end_bit = 45},
    {.key = {SEGSORT_U128},
     .value = {SEGSORT_U32},
     .index = SEGSORT_INDEX_IN_SEGMENT,
     .flags = kBitRange | kNoKeysOut,
     .begin_bit = 100,
     .end_bit = 127},
};

using Types = ConfigTest;

TEST_P(Types, SortEveryKindOfKeys) {
  Random random(std::hash<std::string>()(name_of(GetParam())));
  for (int kind = 0; kind < static_cast<int>(Keys::kCount); ++kind) {
    EXPECT_TRUE(sorts_right(GetParam(), draw_input(GetParam(), static_cast<Keys>(kind), random)))
        << "keys of kind " << kind;
  }
}

TEST_P(Types, SortLongPieces) {
  const Trace trace;
  for (const Keys kind : {Keys::kSmooth, Keys::kOutliers, Keys::kManyClusters}) {
    const Lengths lengths = GetParam().offset == SEGSORT_NONE ? Lengths(2, kLongestOnChip)
                                                              : Lengths{kLongestOnChip, 7, kLongestPiece + 1, 900};
    Input input = make_input(GetParam(), lengths, kind);
    if (GetParam().offset != SEGSORT_NONE) {
      input = among_more_items(GetParam(), input, kMostRankedItems + 1);
      input.max_segment_length = kLongestOnChip;
    }
    EXPECT_TRUE(sorts_right(GetParam(), input)) << "keys of kind " << static_cast<int>(kind);
    EXPECT_TRUE(kind != Keys::kSmooth || trace.avoided(Path::kCrowdsZoom));
  }
  if (GetParam().key_size() > 8 || GetParam().value_size() > 8) return;
  EXPECT_TRUE(
      trace.took({GetParam().key_size() + GetParam().value_size() == 1 ? Path::kTallyRefill : Path::kLongPieces}));
  EXPECT_TRUE(trace.avoided(Path::kLongSortFirstRound));
}

INSTANTIATE_TEST_SUITE_P(, Types, testing::ValuesIn(kConfigs), testing::PrintToStringParamName());

using Halves = DeviceTest;

TEST_F(Halves, LeaveNoTiesToSettle) {
  const Trace trace;
  for (const Config& config : kConfigs) {
    if (config.key.kind != SEGSORT_F16 && config.key.kind != SEGSORT_BF16) continue;
    EXPECT_TRUE(sorts_right(config, make_input(config, {kLongestPiece, kLongestPiece}, Keys::kSmooth)));
  }
  EXPECT_TRUE(trace.took({Path::kBucketSort}));
  EXPECT_TRUE(trace.avoided(Path::kCrowdsZoom));
  EXPECT_TRUE(trace.avoided(Path::kSettleTiesRound));
}

using WideValues = DeviceTest;

TEST_F(WideValues, MoveInTheWidestUnitsThatTheirArraysAllow) {
  const Config config{.value = bytes(48, 2), .null_order = SEGSORT_NULLS_LAST};
  for (const bool in_place : {false, true}) {
    Input input = make_input(config, {5, 300, 9000}, Keys::kFew);
    input.values_in_place = in_place;
    {
      const Trace trace;
      EXPECT_TRUE(sorts_right(config, input));
      EXPECT_TRUE(trace.took({Path::kMoverWiderUnits}));
      EXPECT_TRUE(trace.avoided(Path::kMoverDeclaredUnits));
    }
    const Trace trace;
    const DeviceBytes shifted(2 + input.values.size());
    shifted.upload(input.values, 2);
    Dispatch dispatch(config, input);
    dispatch.args.values_in = shifted.data() + 2;
    if (in_place) dispatch.args.values_out = shifted.data() + 2;
    check(dispatch.run());
    Output output = dispatch.output();
    if (in_place) output.values = shifted.download(2);
    EXPECT_TRUE(matches_reference(config, input, output));
    EXPECT_TRUE(trace.took({Path::kMoverDeclaredUnits}));
  }
}

// Bare keys of 8 bits are counted and made anew.
using Tallies = DeviceTest;

TEST_F(Tallies, SortLongSegmentsOfBytes) {
  const Config& config = kConfigs.at(1);
  const Trace trace;
  for (const Keys kind : {Keys::kRandomBits, Keys::kExtremes, Keys::kEqual}) {
    Input input = make_input(config, {140000, 9000}, kind);
    input.keys_in_place = kind == Keys::kExtremes;
    EXPECT_TRUE(sorts_right(config, input));
  }
  EXPECT_TRUE(trace.took({Path::kTallyRefill}));
}

TEST_F(Tallies, ScatterFewLongSegmentsOfNarrowKeys) {
  for (const Config& config : {kConfigs.at(0), kConfigs.at(12), kConfigs.at(13)}) {
    for (const Keys kind : {Keys::kRandomBits, Keys::kExtremes}) {
      const Trace trace;
      Input input = make_input(config, {kMostRankedItems, 300, 16385}, kind);
      input.keys_in_place = kind == Keys::kExtremes;
      EXPECT_TRUE(sorts_right(config, input)) << config;
      const bool needs_a_copy = input.keys_in_place && config.key_size() == 1;
      EXPECT_TRUE(trace.took({needs_a_copy ? Path::kLongSortFirstRound : Path::kTallyScatter})) << config;
    }
  }
}

// The simulator runs the tuning of any architecture.
class OtherTunings : public ConfigTest {
  void SetUp() override {
    if (!on_simulator()) GTEST_SKIP() << "a GPU runs only its own architecture";
  }
};

TEST_P(OtherTunings, Sort) {
  Random random(4);
  for (const Keys kind : {Keys::kSmooth, Keys::kLowEntropy, Keys::kFew})
    EXPECT_TRUE(sorts_right(GetParam(), draw_input(GetParam(), kind, random)));
}

INSTANTIATE_TEST_SUITE_P(, OtherTunings,
                         testing::Values(Config{.key = {SEGSORT_U128}, .value = bytes(40, 8), .arch = 75},
                                         Config{.key = {SEGSORT_F32}, .value = {SEGSORT_U32}, .arch = 86},
                                         Config{.key = {SEGSORT_F32}, .value = {SEGSORT_U32}, .arch = 80}),
                         testing::PrintToStringParamName());

using FixedLengths = DeviceTest;

TEST_F(FixedLengths, BothSidesOfEachKernel) {
  const Trace trace;
  const Config config{.key = {SEGSORT_U16}, .offset = SEGSORT_NONE};
  for (const std::int64_t length : {0, 1, 8, 9, 256, 257, 544, 545, 8704, 8705, 16384, 16385}) {
    EXPECT_TRUE(sorts_right(config, make_input(config, Lengths(length < 600 ? 67 : 4, length), Keys::kRandomBits)))
        << length;
  }
  EXPECT_TRUE(trace.took(
      {Path::kPlanSingleItems, Path::kPlanFullRows, Path::kBucketSort, Path::kLongPieces, Path::kRankRunsTile}));
}

TEST_F(FixedLengths, ReachTheSortOfLongSegments) {
  for (const Config& config : kConfigs) {
    if (config.offset != SEGSORT_NONE) continue;
    const Trace trace;
    EXPECT_TRUE(sorts_right(config, make_input(config, Lengths(7, kMostRankedItems / 7 + 1), Keys::kSmooth)));
    const bool is_bare_byte = config.key_size() + config.value_size() == 1;
    EXPECT_TRUE(trace.took({is_bare_byte             ? Path::kTallyRefill
                            : config.key_size() <= 2 ? Path::kTallyScatter
                                                     : Path::kLongSortFirstRound}))
        << config;
  }
}

}  // namespace
}  // namespace test
