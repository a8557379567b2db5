// Top-k by selection, on the keys that defeat a threshold.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "support/dispatch.h"
#include "support/limits.h"
#include "support/trace.h"

namespace test {
namespace {

using Selection = DeviceTest;
using Pattern = std::function<float(std::int64_t position, std::int64_t length, Random&)>;

constexpr segsort::SelectPolicy kSelect = kPolicy.select;
constexpr segsort::PickPolicy kPick = kPolicy.pick;

const Config kLogits{.algorithm = SEGSORT_TOP_K,
                     .key = {SEGSORT_BF16},
                     .value = {SEGSORT_I64},
                     .offset = SEGSORT_NONE,
                     .length = SEGSORT_I32,
                     .index = SEGSORT_INDEX_IN_SEGMENT,
                     .order = SEGSORT_DESCENDING,
                     .nan_order = SEGSORT_NAN_LAST};
const Config kNullsInInputOrder{.algorithm = SEGSORT_TOP_K,
                                .key = {SEGSORT_F32},
                                .value = {SEGSORT_U32},
                                .order = SEGSORT_DESCENDING,
                                .null_order = SEGSORT_NULLS_FIRST,
                                .flags = SEGSORT_BUILD_BY_POSITION};

float noise(Random& random) { return std::uniform_real_distribution<float>(-1, 1)(random); }

// The greatest keys are the best.
const std::vector<std::pair<std::string, Pattern>> kPatterns{
    {"random", [](auto, auto, Random& random) { return noise(random); }},
    {"rising", [](auto i, auto, auto&) { return static_cast<float>(i); }},
    {"constant", [](auto, auto, auto&) { return 1.0F; }},
    {"ties in every group", [](auto, auto, Random& random) { return static_cast<float>(random() % 5); }},
    {"the best in one group",
     [](auto i, auto n, Random& random) { return noise(random) + (i / 64 == n / 128 ? 9.0F : 0); }},
    {"the best at both ends",
     [](auto i, auto n, Random& random) { return noise(random) + (i < 3 || i > n - 12 ? 9.0F : 0); }},
    {"the best in few lanes", [](auto i, auto, Random& random) { return noise(random) + (i % 32 < 8 ? 9.0F : 0); }},
    {"five finite", [](auto, auto n, Random& random) { return random() % n < 5 ? noise(random) : -INFINITY; }},
    {"an outlier", [](auto i, auto, Random& random) { return i == 77 ? 1e30F : 1 + noise(random) / 4096; }},
    {"NaNs and zeros", [](auto, auto n, Random& random) {
       return std::array{0.0F, -0.0F, -1.0F, NAN, -NAN}.at(random() % (random() % n < 40 ? 5 : 3));
     }}};

Input input_with(const Config& config, const Lengths& lengths, const Pattern& pattern) {
  Input input = make_input(config, lengths, Keys::kEqual);
  Random random(5);
  const std::size_t size = config.key_size();
  for (const Segment segment : input.segments) {
    for (std::int64_t i = segment.begin; i < segment.end; ++i) {
      const Bytes key = bytes_of<float>({pattern(i - segment.begin, segment.end - segment.begin, random)});
      std::copy_n(&key[sizeof(float) - size], size, &input.keys[i * size]);
    }
  }
  if (config.nullable()) input.masks = {make_mask(input.num_items, 0.001, 1, random)};
  return input;
}

Input with_k(Input input, std::int64_t k) {
  input.k = k;
  input.k_per_segment.assign(input.k_per_segment.empty() ? 0 : input.segments.size(), k);
  return input;
}

// Odd lengths give the segments every alignment.
TEST_F(Selection, TeamsFindTheBestHoweverTheyLie) {
  const Trace trace;
  for (const Config& config : {kLargestWithIndices, kLogits, kNullsInInputOrder}) {
    for (const auto& [name, pattern] : kPatterns) {
      const Input input = input_with(config, {1501, 14003, 35001}, pattern);
      for (const std::int64_t k : {1, 50, 300, 2048}) EXPECT_TRUE(sorts_right(config, with_k(input, k))) << name;
    }
  }
  EXPECT_TRUE(trace.took({Path::kSelectAllAreCandidates, Path::kSelectReadByItsTeam, Path::kSelectSurveyed,
                          Path::kSelectCrowdedGroups, Path::kCutAnotherRound, Path::kCandidatesNarrowed,
                          Path::kCandidatesRankedByPairs, Path::kCandidatesRankedByANetwork}));
  EXPECT_TRUE(trace.avoided(Path::kFilterFirstRound));
}

// Empty segments make up the count from which warps take longer ones.
TEST_F(Selection, WarpsFindTheBestHoweverTheyLie) {
  const Trace trace;
  Lengths lengths{3, 33, 64, 100, 129, 200, 256, 257, 512, 1023, 1025, kPick.longest_at_least};
  lengths.resize(kPick.many_segments);
  for (const Config& config : {kLargestWithIndices, kNullsInInputOrder}) {
    for (const auto& [name, pattern] : kPatterns) {
      const Input input = input_with(config, lengths, pattern);
      for (const std::int64_t k : {1, 8, 32}) EXPECT_TRUE(sorts_right(config, with_k(input, k))) << name;
    }
  }
  for (const auto& [name, pattern] : kPatterns) {
    for (const std::int64_t k : {1, 8, 32})
      EXPECT_TRUE(sorts_right(kLogits, with_k(input_with(kLogits, {0, 7, 61, 256, 300, 999}, pattern), k))) << name;
  }
  EXPECT_TRUE(trace.took({Path::kBunchAnotherRound, Path::kBunchManyTies, Path::kPickRankedInRegisters,
                          Path::kLeastWholeKeys, Path::kPickManyPass, Path::kPickOverflow,
                          Path::kPickEarlierCandidatesDropped, Path::kCandidatesRankedByPairs}));
  EXPECT_TRUE(trace.avoided(Path::kSelectReadByItsTeam));
}

TEST_F(Selection, ASmallInputTakesOneLaunch) {
  const Input input = with_k(make_input(kLargestWithIndices, {5, 0, 100, 256, 700, 5000}, Keys::kFew), 8);
  const Trace trace;
  EXPECT_TRUE(matches_reference(kLargestWithIndices, input, sort(kLargestWithIndices, input)));
  EXPECT_TRUE(trace.took({Path::kSelectAllAreCandidates, Path::kSelectReadByItsTeam}));
  EXPECT_TRUE(trace.launched({"select"}));
}

TEST_F(Selection, ServesEverySmallKWithNoSortOfLongSegments) {
  Config small = kLargestWithIndices;
  small.flags |= SEGSORT_BUILD_SMALL_K;
  const Input input = make_input(small, {5, 100, 700, 5000, 40000}, Keys::kSmooth);
  for (const std::int64_t k : {1, int{SEGSORT_MAX_SMALL_K}}) EXPECT_TRUE(sorts_right(small, with_k(input, k)));

  std::size_t bytes = 0;
  const segsort_dispatch_args args{
      .struct_size = sizeof(args), .num_items = 5000, .num_segments = 1, .k = SEGSORT_MAX_SMALL_K + 1};
  EXPECT_TRUE(
      fails_with(segsort_scratch_size(handle_for(small), &args, &bytes), SEGSORT_ERROR_UNSUPPORTED, "SMALL_K is 1024"));
}

TEST_F(Selection, SmallTeamsShareABlock) {
  Lengths lengths{1900, 700, 5000, kSelect.most_per_warp + 1, 2600, 3333, 900, 4100};
  lengths.resize(kSelect.busy_warps);
  const Trace trace;
  for (const std::int64_t k : {33, 128, 129})
    EXPECT_TRUE(sorts_right(kLargestWithIndices, with_k(make_input(kLargestWithIndices, lengths, Keys::kSmooth), k)));
  EXPECT_TRUE(trace.took({Path::kSelectReadByItsTeam}));
}

TEST_F(Selection, MinimaMayBeTooManyForTheChip) {
  const Trace trace;
  for (const Keys kind : {Keys::kSmooth, Keys::kAscending, Keys::kEqual})
    EXPECT_TRUE(sorts_right(kLargestWithIndices, with_k(make_input(kLargestWithIndices, {200001}, kind), 2048)));
  EXPECT_TRUE(trace.took({Path::kSelectMinimaStayInScratch}));
}

TEST_F(Selection, ALargeKKeepsInputOrderToo) {
  const Trace trace;
  Input input = make_input(kNullsInInputOrder, {0, 5, 3000, 40000}, Keys::kFew);
  input.fill = bytes_of<float>({-INFINITY});
  EXPECT_TRUE(sorts_right(kNullsInInputOrder, with_k(input, kMostSelected + 1)));
  EXPECT_TRUE(trace.took({Path::kReorderUpperLevel, Path::kReorderMoved, Path::kFill}));
}

TEST_F(Selection, OverlappingSegmentsThatAreVouchedForStayWithinTheScratch) {
  for (const Config& config : {kLargestWithIndices, kNullsInInputOrder}) {
    Input input = make_input(config, Lengths(12, 4000), Keys::kSmooth);
    input.flags = SEGSORT_DISJOINT;
    for (Segment& segment : input.segments) segment = {segment.begin % 3, segment.end > 24000 ? 40000 : segment.end};
    for (const std::int64_t k : {40, 3000}) EXPECT_EQ(sort(config, with_k(input, k)).faults, 0);
  }
}

// Windows of this length, every `step` items.
Input windows_of(const Config& config, std::int64_t items, const Lengths& lengths, std::int64_t step) {
  Input input = make_input(config, {items}, Keys::kSmooth);
  input.segments.clear();
  for (const std::int64_t length : lengths) {
    for (std::int64_t end = length; end <= items; end += step) input.segments.push_back({end - length, end});
  }
  return input;
}

TEST_F(Selection, WindowsMayOverlap) {
  const Trace trace;
  for (const Config& config : {kLargestWithIndices, kNullsInInputOrder}) {
    for (const std::int64_t k : {3, 40, 600}) {
      for (const Input& input :
           {windows_of(config, 1500, {7, 300, 600, 1200}, 47), windows_of(config, 72000, {70000}, 220),
            windows_of(config, 50000, {9000, 40000}, 3300)})
        EXPECT_TRUE(sorts_right(config, with_k(input, k))) << k;
    }
  }
  EXPECT_TRUE(trace.took({Path::kSelectNoRoomForBlock, Path::kSelectNoRoomInSurvey}));
}

TEST_F(Selection, WindowsThatNeedACopyAreFaults) {
  for (const Config& config : {kLargestWithIndices, kNullsInInputOrder}) {
    const Input on_chip = with_k(windows_of(config, 9000, {3500, 8000}, 450), 3000);
    EXPECT_EQ(sort(config, on_chip).faults, config.by_position() ? SEGSORT_FAULT_OVERLAP : 0);
    EXPECT_TRUE(sorts_right(config, on_chip));
    const Input long_ones = with_k(windows_of(config, 30000, {3500, 9000}, 6000), 3000);
    EXPECT_EQ(sort(config, long_ones).faults, SEGSORT_FAULT_OVERLAP);
    EXPECT_TRUE(sorts_right(config, long_ones));
  }
}

// ---- Rows ----

using Rows = DeviceTest;

std::vector<std::uint16_t> bf16s(std::initializer_list<float> numbers) {
  std::vector<std::uint16_t> halves;
  for (const float number : numbers) halves.push_back(std::bit_cast<std::uint32_t>(number) >> 16);
  return halves;
}

TEST_F(Rows, UnusedOutputsGetTheFillAndBadLengthsAreFlagged) {
  Input input = input_of(kLogits, bytes_of(bf16s({-5, 99, -7, -1, 1, 2, 3, 4})), {{0, 1}, {2, 4}, {4, 7}, {6, 6}});
  input.row_length = input.k = 2;
  input.fill = bytes_of(bf16s({-INFINITY}));
  const Output output = sort(kLogits, input);
  EXPECT_EQ(output.keys, bytes_of(bf16s({-5, -INFINITY, -1, -7, -INFINITY, -INFINITY, -INFINITY, -INFINITY})));
  EXPECT_EQ(elements_of<std::int64_t>(output.values), (Lengths{0, -1, 1, 0, -1, -1, -1, -1}));
  EXPECT_EQ(output.faults, SEGSORT_FAULT_TOO_LONG);
  input.segments[2].end = 3;
  EXPECT_EQ(sort(kLogits, input).faults, SEGSORT_FAULT_OUT_OF_RANGE);
}

TEST_F(Rows, TheFillNeedsNoItems) {
  for (const Config& config : {kLargestWithIndices, kLogits, kNullsInInputOrder}) {
    for (const std::int64_t k : {3, 9000}) {
      Input input = with_k(make_input(config, {0, 0, 0}, Keys::kEqual), k);
      input.fill.assign(config.key_size(), 7);
      EXPECT_TRUE(sorts_right(config, input));
    }
  }
}

TEST_F(Rows, StridesReachEveryPass) {
  const Config pairs{.key = {SEGSORT_F32}, .value = {SEGSORT_U32}, .offset = SEGSORT_NONE};
  const Trace trace;
  for (const auto& [length, k] : {std::pair<std::int64_t, std::int64_t>{1, 1},
                                  {37, 5},
                                  {700, 9},
                                  {700, 500},
                                  {9001, 40},
                                  {17001, 40},
                                  {71001, 40},
                                  {71001, 3000}}) {
    for (const Config& config : {pairs, kLogits}) {
      if (!config.top_k() && k == 3000) continue;
      for (const std::int64_t stride : {length + 3, -length, std::int64_t{0}}) {
        Input input = make_input(config, Lengths(length < 100 ? 70 : 3, length), Keys::kSmooth);
        set_strides(config, input, stride, stride == 0 ? length + 1 : 0);
        EXPECT_TRUE(sorts_right(config, config.top_k() ? with_k(input, k) : input)) << length << " by " << stride;
      }
    }
  }
  EXPECT_TRUE(trace.took({Path::kPlanNarrowRows, Path::kPickRankedInRegisters, Path::kSelectSurveyed,
                          Path::kFilterFirstRound, Path::kLongPieces, Path::kRankRunsTile, Path::kLongSortFirstRound}));
}

}  // namespace
}  // namespace test
