// SEGSORT_SELECT: a few ranks of each segment.
#include <cmath>

#include "passes/long_sort/sampler.h"
#include "support/dispatch.h"
#include "support/limits.h"
#include "support/trace.h"

namespace test {
namespace {

using Quantiles = DeviceTest;
using Floats = std::vector<float>;

const Config kKthItems{.algorithm = SEGSORT_SELECT,
                       .key = {SEGSORT_F64},
                       .value = {SEGSORT_I32},
                       .offset = SEGSORT_NONE,
                       .index = SEGSORT_INDEX_IN_SEGMENT,
                       .nan_order = SEGSORT_NAN_OMIT,
                       .null_order = SEGSORT_NULLS_FIRST};

Input at_fractions(Input input, std::vector<double> fractions) {
  input.k = std::ssize(fractions);
  input.fractions = std::move(fractions);
  return input;
}

TEST_F(Quantiles, AreThoseOfNumPy) {
  const Input input =
      at_fractions(input_of(kQuantiles, bytes_of<float>({10, 7, 4, 1, 5, 1, NAN, INFINITY, 0, INFINITY}),
                            {{0, 4}, {4, 4}, {4, 7}, {7, 10}}),
                   {0.5, 0.25, 1});
  EXPECT_EQ(sort(kQuantiles, input).results,
            bytes_of<float>({5.5, 3.25, 10, NAN, NAN, NAN, NAN, NAN, NAN, INFINITY, INFINITY, INFINITY}));
}

TEST_F(Quantiles, LeaveOutNullsAndOnRequestNans) {
  Input input = input_of(kKthItems, bytes_of<double>({3, NAN, 1, 0, 2}));
  input.masks = {{{0b10111}}};
  input.k = 4;
  input.ranks = {0, -1, 2, 3};
  const Output output = sort(kKthItems, input);
  EXPECT_EQ(output.keys, bytes_of<double>({1, 3, 3, NAN}));
  EXPECT_EQ(output.values, bytes_of<int>({2, 0, 0, -1}));
  EXPECT_EQ(output.mask[0] & 15, 0b0111);
  EXPECT_EQ(output.null_counts, bytes_of<std::int64_t>({2}));
}

TEST_F(Quantiles, MatchTheReference) {
  EXPECT_TRUE(sorts_drawn_inputs(kQuantiles, 9));
  EXPECT_TRUE(sorts_drawn_inputs(kKthItems, 16));
}

TEST_F(Quantiles, OfTimesTakeTheLeastCountForANan) {
  const Config config{.algorithm = SEGSORT_SELECT,
                      .key = {SEGSORT_TIME},
                      .order = SEGSORT_DESCENDING,
                      .nan_order = SEGSORT_NAN_OMIT,
                      .method = SEGSORT_SELECT_LOWER};
  EXPECT_TRUE(sorts_right(config, at_fractions(make_input(config, {0, 1, 9, 200}, Keys::kExtremes), {0, 0.4, 1})));
}

TEST_F(Quantiles, TellTheirNeighboursAndTheirWeights) {
  const Config config{.algorithm = SEGSORT_SELECT,
                      .key = {SEGSORT_F32},
                      .value = {SEGSORT_I32},
                      .index = SEGSORT_INDEX_IN_SEGMENT,
                      .method = SEGSORT_SELECT_LINEAR,
                      .result = SEGSORT_F16};
  Floats keys{9, 1, 5, 0, INFINITY, 1, 1 + 0x1p-9};
  for (int i = 0; i < 20001; ++i) keys.push_back(static_cast<float>(20000 - i) * 0x1p-35F);
  const DeviceBytes on_device(bytes_of(keys));
  const DeviceBytes offsets(bytes_of<int>({0, 3, 3, 5, 7, 20008}));
  const DeviceBytes results(5 * sizeof(std::uint16_t));
  const DeviceBytes positions(10 * sizeof(int));
  const DeviceBytes weights(10 * sizeof(float));
  const double fraction = 0.625;
  segsort_dispatch_args args{.struct_size = sizeof(args),
                             .num_items = std::ssize(keys),
                             .keys_in = on_device.data(),
                             .values_out = positions.data(),
                             .num_segments = 5,
                             .k = 1,
                             .fractions = &fraction,
                             .results = results.data(),
                             .segments_as = SEGSORT_AS_OFFSETS,
                             .bounds = offsets.data(),
                             .weights = weights.data()};
  check(segsort_scratch_size(handle_for(config), &args, &args.scratch_size));
  const DeviceBytes scratch(args.scratch_size);
  args.scratch = scratch.data();
  for (const segsort_handle* handle : handles_for(config)) {
    for (const DeviceBytes* output : {&results, &positions, &weights})
      output->upload(Bytes(output->size(), kUnwritten));
    check(segsort_dispatch(handle, &args, nullptr));

    // As halves: 6, a NaN, an infinity, 1.25 steps above 1, and 6.1 of the least.
    EXPECT_EQ(results.download(), bytes_of<std::uint16_t>({0x4600, 0x7e00, 0x7c00, 0x3c01, 6}));
    EXPECT_EQ(positions.download(), bytes_of<int>({2, 0, -1, -1, 0, 1, 0, 1, 7500, 7500}));
    EXPECT_EQ(weights.download(), bytes_of<float>({0.75, 0.25, 0, 0, 0, 0, 0.375, 0.625, 1, 0}));
  }
}

TEST_F(Quantiles, OnChipNeedNoSortIfTheyAreFew) {
  const Trace trace;
  const Lengths lengths{kLongestShort + 1, 1000, 3 * kPieceItemsPerWarp, kLongestPiece};
  EXPECT_TRUE(sorts_right(kQuantiles, at_fractions(make_input(kQuantiles, lengths, Keys::kSmooth), {0.25, 0.5})));
  EXPECT_TRUE(trace.took({Path::kPiecesSelected}));
  EXPECT_TRUE(trace.avoided(Path::kBucketSort));

  EXPECT_TRUE(sorts_right(kQuantiles, at_fractions(make_input(kQuantiles, lengths, Keys::kClustered), {0.5})));
  EXPECT_TRUE(trace.took({Path::kCrowdsZoom}));
  EXPECT_TRUE(trace.avoided(Path::kBucketSort));

  EXPECT_TRUE(sorts_right(kQuantiles, at_fractions(make_input(kQuantiles, lengths, Keys::kEqual), {0.5})));
  EXPECT_TRUE(sorts_right(kQuantiles, at_fractions(make_input(kQuantiles, lengths, Keys::kLowEntropy), {0.6, 0.9})));
  Input by_steps = at_fractions(make_input(kQuantiles, Lengths(8, 300), Keys::kFew), std::vector<double>(16));
  for (int i = 0; i < 16; ++i) by_steps.fractions[i] = i / 15.0;
  EXPECT_TRUE(sorts_right(kQuantiles, by_steps));
  EXPECT_TRUE(trace.took({Path::kBucketSort}));
}

TEST_F(Quantiles, OfLongSegmentsMoveOnlyTheirBuckets) {
  const Trace trace;
  for (const Keys kind : {Keys::kSmooth, Keys::kOneFrequent, Keys::kRandomBits}) {
    const Input input = make_input(kQuantiles, {kMostRankedItems, 30000}, kind);
    EXPECT_TRUE(sorts_right(kQuantiles, at_fractions(input, {0.5, 0.001})));
  }
  EXPECT_TRUE(trace.took({Path::kLongSortUnwanted}));

  Input input = make_input(kKthItems, {70000, 70000}, Keys::kRandomBits);
  input.k = 2;
  input.ranks = {20000, -3};
  EXPECT_TRUE(sorts_right(kKthItems, input));
}

TEST_F(Quantiles, OfLongPiecesAreFoundOnChip) {
  const Trace trace;
  Lengths lengths{kLongestOnChip, 3 * kLongestOnChip, 7};
  lengths.resize(24, kLongestPiece + 1);
  for (const Keys kind : {Keys::kSmooth, Keys::kLowEntropy})
    EXPECT_TRUE(sorts_right(kQuantiles, at_fractions(make_input(kQuantiles, lengths, kind), {0.5, 1})));
  EXPECT_TRUE(trace.took({Path::kLongPieces, Path::kPiecesSelected}));
}

// Of a large dispatch.
Input bracketed(const Config& config, const Lengths& lengths, Keys kind, std::vector<double> fractions) {
  const Input input = at_fractions(make_input(config, lengths, kind), std::move(fractions));
  return among_more_items(config, input, kLongSort.brackets_from);
}

TEST_F(Quantiles, OfLongSegmentsAreBracketed) {
  const Config with_positions{.algorithm = SEGSORT_SELECT,
                              .key = {SEGSORT_F32},
                              .value = {SEGSORT_I32},
                              .index = SEGSORT_INDEX_IN_SEGMENT,
                              .method = SEGSORT_SELECT_LOWER};
  const Trace trace;
  const std::int64_t shortest = kLongSort.shortest_bracketed;
  for (const Keys kind : {Keys::kSmooth, Keys::kDescending})
    EXPECT_TRUE(
        sorts_right(kQuantiles, bracketed(kQuantiles, {shortest, 9000, 12 * kLongSort.capacity()}, kind, {0.5, 0.45})));
  for (const double fraction : {0.0, 1.0})
    EXPECT_TRUE(sorts_right(kQuantiles, bracketed(kQuantiles, {shortest}, Keys::kSmooth, {fraction})));
  EXPECT_TRUE(trace.took({Path::kLongSortBracket}));
  EXPECT_TRUE(trace.avoided(Path::kLongSortBracketMissed));

  // Among equal keys, positions show that the order is stable.
  for (const Keys kind : {Keys::kFew, Keys::kEqual, Keys::kOneFrequent, Keys::kOutliers})
    EXPECT_TRUE(sorts_right(with_positions, bracketed(with_positions, {shortest + 1}, kind, {0.3})));
}

TEST_F(Quantiles, ThatMissTheirBracketAreSorted) {
  const std::int64_t length = kLongSort.shortest_bracketed;
  const auto misses = [&](const auto& change) {
    const Trace trace;
    Input input = at_fractions(make_input(kQuantiles, {length}, Keys::kSmooth), {0.5});
    auto keys = elements_of<float>(input.keys);
    change(keys);
    input.keys = bytes_of(keys);
    EXPECT_TRUE(sorts_right(kQuantiles, among_more_items(kQuantiles, input, kLongSort.brackets_from)));
    EXPECT_TRUE(trace.took({Path::kLongSortBracketMissed}));
  };
  misses([](Floats& keys) { keys[777] = NAN; });
  misses([&](Floats& keys) {
    const segsort::long_sort::Sampler<kLongSort> sampler(length, 0);
    for (int sample = 0; sample < sampler.count(); ++sample) keys[sampler.position(sample)] -= 100;
  });
}

TEST_F(Quantiles, OfNoItemsAreTheFill) {
  Input input = at_fractions(make_input(kQuantiles, {0, 0}, Keys::kEqual), {0.5});
  input.fill = bytes_of<float>({-1});
  EXPECT_EQ(elements_of<float>(sort(kQuantiles, input).results), (Floats{-1, -1}));
}

TEST_F(Quantiles, OfASegmentWithANanAreNanByDefault) {
  Config config = kQuantiles;
  config.nan_order = SEGSORT_NAN_GREATEST;
  Input input = input_of(config, bytes_of<float>({1, 2, 3, NAN, NAN}));
  input.k = 1;
  input.fractions = {0.5};
  EXPECT_TRUE(std::isnan(elements_of<float>(sort(config, input).results).at(0)));
  config.nan_order = SEGSORT_NAN_LAST;
  EXPECT_EQ(elements_of<float>(sort(config, input).results).at(0), 3);
}

TEST_F(Quantiles, OfRowsOnChipAreWrittenByTheirSort) {
  const Config config{.algorithm = SEGSORT_SELECT,
                      .key = {SEGSORT_F32},
                      .value = {SEGSORT_I64},
                      .offset = SEGSORT_NONE,
                      .index = SEGSORT_INDEX_IN_SEGMENT,
                      .nan_order = SEGSORT_NAN_PROPAGATE,
                      .method = SEGSORT_SELECT_LOWER};
  for (const std::int64_t length : {0, 1, 20, 200, 1000, 9000}) {
    for (const Keys kind : {Keys::kSmooth, Keys::kOutliers, Keys::kFew}) {
      const Input input = at_fractions(make_input(config, Lengths(3, length), kind), {0.5, 0, 0.5});
      EXPECT_TRUE(sorts_right(config, input)) << length;
    }
  }
}

TEST_F(Quantiles, RollOverWindows) {
  Input input = input_of(kQuantiles, bytes_of<float>({6, 5, 4, 3, 2, 1}), {{0, 3}, {1, 4}, {2, 5}, {3, 6}});
  input.k = 1;
  input.fractions = {0.5};
  EXPECT_EQ(elements_of<float>(sort(kQuantiles, input).results), (std::vector<float>{5, 4, 3, 2}));

  const Config nearest{.algorithm = SEGSORT_SELECT,
                       .key = {SEGSORT_I32},
                       .null_order = SEGSORT_NULLS_LAST,
                       .method = SEGSORT_SELECT_NEAREST};
  for (const Config& config : {kQuantiles, nearest}) {
    for (const Keys kind : {Keys::kSmooth, Keys::kFew}) {
      input = make_input(config, {12000, 12000}, kind);
      for (const std::int64_t length : {9, 256, 300, 1100, 8704}) {
        for (std::int64_t end = 24000; end >= length; end -= 200 + length / 5)
          input.segments.push_back({end - length, end});
      }
      const Output output = sort(config, input);
      EXPECT_EQ(output.faults, 0);
      EXPECT_TRUE(matches_reference(config, input, output)) << config;
    }
  }
}

TEST_F(Quantiles, OfLongWindowsThatOverlapAreFaults) {
  Input input = make_input(kQuantiles, {20000}, Keys::kSmooth);
  input.segments = {{0, 9000}, {8000, 17000}, {7000, 9000}};
  EXPECT_EQ(sort(kQuantiles, input).faults, SEGSORT_FAULT_OVERLAP);
  EXPECT_TRUE(sorts_right(kQuantiles, input));
  input.flags = SEGSORT_CHECK_FIRST;
  EXPECT_TRUE(
      fails_with(Dispatch(kQuantiles, input).run(), SEGSORT_ERROR_BAD_SEGMENTS, "only one of up to 8704 items may"));
}

using QuantilesSweep = ConfigTest;

TEST_P(QuantilesSweep, MatchesTheReference) { EXPECT_TRUE(sorts_drawn_inputs(GetParam(), 9)); }

INSTANTIATE_TEST_SUITE_P(
    , QuantilesSweep,
    testing::Values(Config{.algorithm = SEGSORT_SELECT,
                           .key = {SEGSORT_I16},
                           .offset = SEGSORT_NONE,
                           .length = SEGSORT_I32,
                           .null_order = SEGSORT_NULLS_LAST,
                           .method = SEGSORT_SELECT_MIDPOINT,
                           .result = SEGSORT_F64},
                    Config{.algorithm = SEGSORT_SELECT,
                           .key = {SEGSORT_BF16},
                           .value = bytes(40, 4),
                           .order = SEGSORT_DESCENDING,
                           .nan_order = SEGSORT_NAN_PROPAGATE,
                           .method = SEGSORT_SELECT_NEAREST},
                    Config{.algorithm = SEGSORT_SELECT, .key = {SEGSORT_U128}, .method = SEGSORT_SELECT_HIGHER},
                    Config{.algorithm = SEGSORT_SELECT,
                           .key = {SEGSORT_I32},
                           .value = {SEGSORT_U32},
                           .flags = SEGSORT_BUILD_NO_KEYS_OUT,
                           .ordering = &kLessInt,
                           .method = SEGSORT_SELECT_LOWER}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace test
