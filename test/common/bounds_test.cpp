// Segments as sizes or ids, and in rows.
#include <algorithm>

#include "support/dispatch.h"
#include "support/trace.h"

namespace test {
namespace {

using Bounds = DeviceTest;

constexpr std::array kForms{SEGSORT_BY_POINTERS, SEGSORT_AS_OFFSETS, SEGSORT_AS_PAIRS, SEGSORT_AS_SIZES,
                            SEGSORT_AS_IDS};

// Each row has segments of these lengths: in this order if they share their bounds, and else in any.
Input in_rows(const Config& config, std::int64_t rows, Lengths lengths, bool shares_bounds) {
  Random random(rows);
  Lengths all;
  for (std::int64_t row = 0; row < rows; ++row) {
    if (!shares_bounds) std::ranges::shuffle(lengths, random);
    all.insert(all.end(), lengths.begin(), lengths.end());
  }
  Input input = make_input(config, all, Keys::kSmooth);
  input.num_rows = rows;
  input.flags = shares_bounds ? SEGSORT_BROADCAST_BOUNDS : 0;
  return input;
}

TEST_F(Bounds, EveryFormServesEveryAlgorithm) {
  for (const Config& config : {kPairs, kLargestWithIndices, kQuantiles, kAverageRanks, kUniqueKeys, kTwoColumns}) {
    for (const std::uint32_t form : kForms) {
      for (const bool shares_bounds : {false, true}) {
        Input input = in_rows(config, 3, {0, 5, 300, 0, 1, 40, 0}, shares_bounds);
        input.segments_as = form;
        EXPECT_TRUE(sorts_right(config, input)) << "form " << form << ", shared " << shares_bounds;
      }
    }
  }
}

TEST_F(Bounds, MayBeIntegersOfAnotherType) {
  for (const std::uint32_t type : {SEGSORT_I32, SEGSORT_U32, SEGSORT_I64, SEGSORT_U64}) {
    for (const std::uint32_t form : kForms) {
      for (const Config& config : {kPairs, kWideArgsort}) {
        Input input = make_input(config, {4, 0, 600, 17}, Keys::kSmooth);
        input.segments_as = form;
        input.bounds_type = type;
        EXPECT_TRUE(sorts_right(config, input)) << "form " << form << ", type " << type;
      }
    }
  }
}

TEST_F(Bounds, FewTakeOneLaunchAndManyThree) {
  for (const std::uint32_t form : {SEGSORT_AS_PAIRS, SEGSORT_AS_SIZES, SEGSORT_AS_IDS}) {
    for (const std::int64_t rows : {1, 1500}) {
      Input input = in_rows(kPairs, rows, {3, 0, 9, 1, 2}, false);
      input.segments_as = form;
      const Trace trace;
      EXPECT_TRUE(sorts_right(kPairs, input)) << form;
      EXPECT_TRUE(rows == 1 ? trace.launched({"bounds", "plan"})
                            : trace.launched({"bounds", "bounds", "bounds", "plan"}));
    }
  }
}

TEST_F(Bounds, ConsecutiveOffsetsAndPairsThatAreVouchedForTakeNoPass) {
  Input input = make_input(kPairs, {3, 0, 9}, Keys::kSmooth);
  const Trace trace;
  EXPECT_TRUE(sorts_right(kPairs, input));
  input.segments_as = SEGSORT_AS_PAIRS;
  input.flags = SEGSORT_DISJOINT;
  EXPECT_TRUE(sorts_right(kPairs, input));
  EXPECT_EQ(Dispatch(kPairs, input).args.scratch_size, 0);
  EXPECT_TRUE(trace.launched({"plan", "plan"}));
}

TEST_F(Bounds, PositionsCountFromTheStartOfARow) {
  const Config config{.key = {SEGSORT_F32}, .value = {SEGSORT_I32}, .index = SEGSORT_INDEX_IN_ROW};
  for (const std::int64_t rows : {1, 3, 14}) {
    Input input = in_rows(config, rows, {7, 1000, 20000, 0, 1}, false);
    input.segments_as = SEGSORT_AS_SIZES;
    EXPECT_TRUE(sorts_right(config, input)) << rows;
  }
}

TEST_F(Bounds, RowsMayShareTheirSegmentsKs) {
  Input input = in_rows(kLargestWithIndices, 3, {9, 50}, false);
  input.k = 8;
  input.k_per_segment = {2, 7, 2, 7, 2, 7};
  Dispatch dispatch(kLargestWithIndices, input);
  const DeviceBytes of_a_row(bytes_of<std::int32_t>({2, 7}));
  dispatch.args.k_per_segment = of_a_row.data();
  dispatch.args.flags = SEGSORT_BROADCAST_K;
  check(segsort_scratch_size(handle_for(kLargestWithIndices), &dispatch.args, &dispatch.args.scratch_size));
  const DeviceBytes scratch(dispatch.args.scratch_size);
  dispatch.args.scratch = scratch.data();
  check(dispatch.run());
  EXPECT_TRUE(matches_reference(kLargestWithIndices, input, dispatch.output()));
}

TEST_F(Bounds, TakeNoMoreScratchThanTheDocsSay) {
  for (const Config& config : {kWideArgsort, kLargestWithIndices, kQuantiles}) {
    for (const std::int64_t segments : {1, 1000, 3'000'000}) {
      segsort_dispatch_args args{.struct_size = sizeof(args), .num_items = 3'000'000, .num_segments = segments};
      args.k = config.algorithm == SEGSORT_SORT ? 0 : 16;
      const auto size_as = [&](std::uint32_t form, std::uint32_t flags = 0) {
        args.segments_as = form;
        args.flags = flags;
        std::size_t size = 0;
        check(segsort_scratch_size(handle_for(config), &args, &size));
        return static_cast<std::int64_t>(size);
      };
      const std::int64_t most = size_as(SEGSORT_AS_OFFSETS) + 1024;
      EXPECT_LE(size_as(SEGSORT_AS_OFFSETS, SEGSORT_CHECK_FIRST), most) << config;
      EXPECT_LE(std::max(size_as(SEGSORT_AS_SIZES), size_as(SEGSORT_AS_IDS)), most + 1024 + 32 * segments) << config;
      EXPECT_LE(size_as(SEGSORT_AS_PAIRS), most + 1024 + 48 * segments + args.num_items / 3) << config;
    }
  }
}

TEST_F(Bounds, FieldsThatDoNotGoTogetherAreRefused) {
  using Args = segsort_dispatch_args;
  const auto refused = [](std::string_view words, auto spoil) {
    Dispatch dispatch(kPairs, make_input(kPairs, {3, 3}, Keys::kSmooth));
    spoil(dispatch.args);
    return fails_with(dispatch.run(), SEGSORT_ERROR_INVALID_ARGUMENT, words);
  };
  EXPECT_TRUE(refused("segments_as is 5", [](Args& a) { a.segments_as = 5; }));
  EXPECT_TRUE(refused("begin_offsets and end_offsets must not", [](Args& a) { a.segments_as = SEGSORT_AS_SIZES; }));
  EXPECT_TRUE(refused("bounds must not", [](Args& a) { a.bounds = a.begin_offsets; }));
  EXPECT_TRUE(refused("bounds_type is 14", [](Args& a) { a.bounds_type = SEGSORT_F32; }));
  EXPECT_TRUE(refused("num_rows, 4, must divide", [](Args& a) { a.num_rows = 4; }));
  EXPECT_TRUE(refused("need num_rows", [](Args& a) { a.flags = SEGSORT_BROADCAST_BOUNDS; }));
  EXPECT_TRUE(refused("would not fit offsets.type", [](Args& a) {
    a.num_rows = 2;
    a.num_items = 1LL << 31;
  }));
  EXPECT_TRUE(refused("byte_masks", [](Args& a) { a.byte_masks = 1; }));
  segsort_fault fault;
  EXPECT_TRUE(refused("first_fault", [&](Args& a) { a.first_fault = &fault; }));
}

}  // namespace
}  // namespace test
