// What selections, ranks, unique keys and columns refuse, and what they make of bad offsets.
#include <cmath>
#include <functional>
#include <span>

#include "support/dispatch.h"

namespace test {
namespace {

using Args = segsort_dispatch_args;
using Desc = segsort_build_desc;
using AnswerErrors = DeviceTest;

constexpr segsort_status kInvalid = SEGSORT_ERROR_INVALID_ARGUMENT;
constexpr segsort_status kUnsupported = SEGSORT_ERROR_UNSUPPORTED;

testing::AssertionResult unbuilt(const Config& config, segsort_status expected, std::string_view words,
                                 const std::function<void(Desc&)>& spoil) {
  Desc desc = config.desc();
  spoil(desc);
  segsort_handle* handle = nullptr;
  return fails_with(segsort_build(&desc, &handle), expected, words);
}

testing::AssertionResult refused(const Config& config, segsort_status expected, std::string_view words,
                                 const std::function<void(Args&)>& spoil) {
  const Input input = make_input(config, {100, 100}, Keys::kEqual);
  Dispatch dispatch(config, input);
  spoil(dispatch.args);
  const segsort_status status = dispatch.run();
  if (dispatch.output() != unwritten_output(config, input)) return testing::AssertionFailure() << "it wrote";
  return fails_with(status, expected, words);
}

TEST_F(AnswerErrors, InDescriptions) {
  EXPECT_TRUE(unbuilt(kQuantiles, kInvalid, "method is 7", [](Desc& d) { d.method = 7; }));
  EXPECT_TRUE(unbuilt(kKeysOnly, kInvalid, "method is 1", [](Desc& d) { d.method = 1; }));
  EXPECT_TRUE(unbuilt(kKeysOnly, kInvalid, "result must not be set", [](Desc& d) { d.result.kind = SEGSORT_I32; }));
  EXPECT_TRUE(unbuilt(kPairs, kInvalid, "only to SEGSORT_SELECT", [](Desc& d) { d.nan_order = SEGSORT_NAN_OMIT; }));
  EXPECT_TRUE(unbuilt(kAverageRanks, kInvalid, "float, not i32", [](Desc& d) { d.result.kind = SEGSORT_I32; }));
  EXPECT_TRUE(unbuilt(kUniqueKeys, kInvalid, "integer, not none", [](Desc& d) { d.result = {}; }));
  EXPECT_TRUE(unbuilt(kQuantiles, kInvalid, "values must not", [](Desc& d) { d.values.type.kind = SEGSORT_U8; }));
  EXPECT_TRUE(unbuilt(kQuantiles, kInvalid, "up to 64 bits", [](Desc& d) { d.keys.type.kind = SEGSORT_I128; }));

  EXPECT_TRUE(unbuilt(kTwoColumns, kInvalid, "keys must not", [](Desc& d) { d.keys.type.kind = SEGSORT_U8; }));
  EXPECT_TRUE(unbuilt(kTwoColumns, kInvalid, "order must not", [](Desc& d) { d.order = SEGSORT_DESCENDING; }));
  EXPECT_TRUE(unbuilt(kTwoColumns, kUnsupported, "num_columns is 9", [](Desc& d) { d.num_columns = 9; }));
  EXPECT_TRUE(unbuilt(kTwoColumns, kUnsupported, "columns are for", [](Desc& d) { d.algorithm = SEGSORT_SELECT; }));
  EXPECT_TRUE(unbuilt(kTwoColumns, kUnsupported, "no nullable columns", [](Desc& d) { d.algorithm = SEGSORT_UNIQUE; }));
  const Config of_bytes{.key = {}, .columns = {{{SEGSORT_U8}}, {bytes(4, 4)}}};
  EXPECT_TRUE(unbuilt(of_bytes, kInvalid, "columns[1].type", [](Desc& /*d*/) {}));
  const Config wide{.algorithm = SEGSORT_TOP_K, .key = {}, .columns = {{{SEGSORT_U128}}, {{SEGSORT_U8}}}};
  EXPECT_TRUE(unbuilt(wide, kUnsupported, "128 bits", [](Desc& d) { d.flags = SEGSORT_BUILD_BY_POSITION; }));
}

TEST_F(AnswerErrors, InArguments) {
  for (const double q : {-0.1, 1.0001, double{NAN}}) {
    EXPECT_TRUE(refused(kQuantiles, kInvalid, "fractions[0] is", [&](Args& a) { a.k = 1, a.fractions = &q; }));
  }
  EXPECT_TRUE(refused(kQuantiles, kInvalid, "fractions is null", [](Args& a) { a.fractions = nullptr; }));
  EXPECT_TRUE(refused(kQuantiles, kUnsupported, "k is 17", [](Args& a) { a.k = 17; }));
  EXPECT_TRUE(refused(kQuantiles, kInvalid, "ranks must not", [](Args& a) { a.ranks = &a.k; }));
  EXPECT_TRUE(refused(kAverageRanks, kInvalid, "results is null", [](Args& a) { a.results = nullptr; }));
  EXPECT_TRUE(refused(kUniqueKeys, kInvalid, "offsets_out is null", [](Args& a) { a.offsets_out = nullptr; }));
  EXPECT_TRUE(refused(kUniqueKeys, kInvalid, "results overlaps keys_out", [](Args& a) { a.results = a.keys_out; }));
  EXPECT_TRUE(refused(kUniqueKeys, kInvalid, "might not fit result", [](Args& a) { a.num_items = 1LL << 31; }));
  EXPECT_TRUE(refused(kUniqueKeys, kInvalid, "SEGSORT_COPY_GAPS", [](Args& a) { a.flags = SEGSORT_COPY_GAPS; }));
  EXPECT_TRUE(refused(kKeysOnly, kInvalid, "results must not", [](Args& a) { a.results = a.keys_out; }));
  EXPECT_TRUE(refused(kTwoColumns, kInvalid, "columns is null", [](Args& a) { a.columns = nullptr; }));

  const auto second = [](Args & a) -> auto& { return const_cast<segsort_column_args&>(a.columns[1]); };
  EXPECT_TRUE(
      refused(kTwoColumns, kInvalid, "columns[1].keys_in is null", [&](Args& a) { second(a).keys_in = nullptr; }));
  EXPECT_TRUE(refused(kTwoColumns, kInvalid, "columns[1].mask must not", [&](Args& a) { second(a).mask.bits = &a; }));
  EXPECT_TRUE(refused(kTwoColumns, kInvalid, "columns[1].keys_out overlaps columns[1].keys_in",
                      [&](Args& a) { second(a).keys_out = const_cast<void*>(second(a).keys_in); }));
}

TEST_F(AnswerErrors, AFaultySegmentCountsAsEmpty) {
  for (const Config& config : {kQuantiles, kAverageRanks, kUniqueKeys, kTwoColumns}) {
    Input input = make_input(config, {20, 10000, 700}, Keys::kFew);
    input.segments.insert(input.segments.begin() + 1, {-1, 5});
    input.segments.back().end += 1;
    EXPECT_TRUE(sorts_right(config, input));
  }
}

// If the caller vouches for them. Only the guard bytes and a crash can tell; ASan and memcheck see every access.
TEST_F(AnswerErrors, OverlappingSegmentsStayWithinTheArrays) {
  Random random(3);
  for (const Config& config : {kQuantiles, kAverageRanks, kUniqueKeys, kTwoColumns}) {
    for (const int segments : {3, 20}) {
      Input input = make_input(config, {60000}, Keys::kLowEntropy);
      input.segments.resize(segments, {-1, 1});
      input.flags = SEGSORT_DISJOINT;
      for (Segment& segment : std::span(input.segments).first(segments - 1)) {
        segment.begin = static_cast<std::int64_t>(random() % 5000);
        segment.end = segment.begin + 10000 + static_cast<std::int64_t>(random() % 10000);
      }
      const Output output = sort(config, input);
      EXPECT_EQ(output.faults, SEGSORT_FAULT_OUT_OF_RANGE) << config;
      for (const std::uint32_t offset : elements_of<std::uint32_t>(output.offsets)) EXPECT_LE(offset, 60000);
    }
  }
}

// The sorted copy is then incomplete, and an operator must not be shown what scratch held before.
TEST_F(AnswerErrors, OverlappingPiecesThatAreDroppedLeaveLongSegmentsUnranked) {
  Input input = make_input(kAverageRanks, {10000, 10000}, Keys::kSmooth);
  input.segments.resize(1);
  input.segments.resize(9, {10000, 15000});
  input.flags = SEGSORT_DISJOINT;
  EXPECT_EQ(elements_of<std::uint32_t>(sort(kAverageRanks, input).results).at(0), kGap);
}

}  // namespace
}  // namespace test
