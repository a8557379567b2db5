// Faulty segments are flagged, or found by a check, or stop the stream. They never pass in silence.
#include <span>

#include "support/dispatch.h"
#include "support/trace.h"

namespace test {
namespace {

using Faults = DeviceTest;
using Numbers = std::vector<std::int32_t>;

const std::vector<std::uint32_t> kSix{6, 5, 4, 3, 2, 1};

// A dispatch on kSix with bounds as they are typed, which need not be those of any segments.
class Typed {
 public:
  Typed(std::uint32_t form, const Numbers& numbers, std::int64_t segments, std::int64_t rows = 0,
        std::int64_t longest = 0, const segsort_handle* handle = nullptr)
      : dispatch(kKeysOnly, input_of(kKeysOnly, bytes_of(kSix)), handle), numbers_(bytes_of(numbers)) {
    segsort_dispatch_args& args = dispatch.args;
    const bool are_pairs = form == SEGSORT_AS_PAIRS;
    args.segments_as = form;
    args.num_segments = segments;
    args.num_rows = rows;
    args.max_segment_length = longest;
    args.bounds = are_pairs ? nullptr : numbers_.data();
    args.begin_offsets = are_pairs ? numbers_.data() : nullptr;
    args.end_offsets = are_pairs ? numbers_.data() + numbers_.size() / 2 : nullptr;
    args.scratch = scratch_.data();
    args.scratch_size = scratch_.size();
  }

  Dispatch dispatch;

 private:
  DeviceBytes numbers_;
  DeviceBytes scratch_{std::size_t{1} << 16};
};

struct Case {
  std::uint32_t form;
  Numbers numbers;
  std::int64_t segments;
  segsort_fault first;
  std::string_view message;
  std::string_view assertion;
  std::int64_t rows = 0;
  std::int64_t longest = 0;

  [[nodiscard]] Typed typed(const segsort_handle* handle = nullptr) const {
    return {form, numbers, segments, rows, longest, handle};
  }
};

// clang-format off
const std::vector<Case> kCases{
    {SEGSORT_AS_OFFSETS, {0, 4, 2, 6}, 3, {1, -1, SEGSORT_FAULT_DECREASING},
     "offsets makes segment 1 [4, 2), which ends before it begins", "offsets must not decrease"},
    {SEGSORT_AS_OFFSETS, {0, 3, 7}, 2, {1, -1, SEGSORT_FAULT_OUT_OF_RANGE},
     "offsets makes segment 1 [3, 7), which is outside the 6 items", "must lie within the items"},
    {SEGSORT_AS_OFFSETS, {0, 2, 6}, 2, {1, -1, SEGSORT_FAULT_TOO_LONG},
     "which is longer than max_segment_length, 3", "must not be longer", 0, 3},
    {SEGSORT_AS_OFFSETS, {0, 3, 0, 4}, 2, {1, -1, SEGSORT_FAULT_OUT_OF_RANGE},
     "segment 0 of row 1 [0, 4), which is outside the 3 items", "must lie within the items", 2},
    {SEGSORT_AS_PAIRS, {2, 0, 6, 4}, 2, {1, -1, SEGSORT_FAULT_OVERLAP},
     "offsets makes segment 1 [0, 4), which overlaps another", "must not overlap"},
    {SEGSORT_AS_SIZES, {2, -1, 3}, 3, {1, -1, SEGSORT_FAULT_NEGATIVE_SIZE},
     "sizes has -1 for segment 1", "size must not be negative"},
    {SEGSORT_AS_SIZES, {2, INT32_MAX, INT32_MAX, 3}, 4, {1, -1, SEGSORT_FAULT_OUT_OF_RANGE},
     "sizes makes segment 1 [2, 2147483649)", "must lie within the items"},
    {SEGSORT_AS_IDS, {0, 0, 1, 1, 1, 0}, 2, {-1, 5, SEGSORT_FAULT_ID_DECREASES},
     "segment_ids falls from 1 to 0 at item 5", "ids must not decrease"},
    {SEGSORT_AS_IDS, {0, 0, 1, 1, 2, 2}, 2, {-1, 4, SEGSORT_FAULT_ID_OUT_OF_RANGE},
     "segment_ids has 2 at item 4, and num_segments is 2", "id must be from 0"},
    {SEGSORT_AS_IDS, {0, 1, 1, -1, 0, 0}, 4, {-1, 3, SEGSORT_FAULT_ID_OUT_OF_RANGE},
     "segment_ids has -1 at item 0 of row 1", "id must be from 0", 2},
    {SEGSORT_AS_IDS, {0, 0, 0, 0, 0, 0}, 0, {-1, 0, SEGSORT_FAULT_ID_OUT_OF_RANGE},
     "num_segments is 0", "id must be from 0"},
};
// clang-format on

TEST_F(Faults, AreFlagged) {
  for (const Case& its : kCases) {
    std::vector<Output> outputs;
    for (const segsort_handle* handle : handles_for(kKeysOnly)) {
      const Typed typed = its.typed(handle);
      check(typed.dispatch.run());
      EXPECT_EQ(outputs.emplace_back(typed.dispatch.output()).faults, its.first.faults) << its.message;
    }
    EXPECT_TRUE(its.first.faults == SEGSORT_FAULT_DECREASING || outputs.front() == outputs.back()) << its.message;
  }
}

TEST_F(Faults, ACheckNamesTheFirstAndWritesNothing) {
  for (const std::uint32_t flag : {SEGSORT_CHECK_FIRST, SEGSORT_CHECK_ONLY}) {
    for (const Case& its : kCases) {
      for (const segsort_handle* handle : handles_for(kKeysOnly)) {
        Typed typed = its.typed(handle);
        segsort_fault first{};
        typed.dispatch.args.flags = flag;
        typed.dispatch.args.first_fault = &first;
        EXPECT_TRUE(fails_with(typed.dispatch.run(), SEGSORT_ERROR_BAD_SEGMENTS, its.message));
        EXPECT_EQ(std::tie(first.segment, first.item, first.faults),
                  std::tie(its.first.segment, its.first.item, its.first.faults));
        EXPECT_TRUE(typed.dispatch.output() == unwritten_output(kKeysOnly, input_of(kKeysOnly, bytes_of(kSix))));
      }
    }
  }
}

// On a GPU the assertion ends the context, so it takes a process of its own.
void expect_assertion(Dispatch& dispatch, std::string_view words) {
  dispatch.args.faults = nullptr;
  if (on_simulator()) {
    EXPECT_TRUE(fails_with(dispatch.run(), SEGSORT_ERROR_BAD_SEGMENTS, words));
    return;
  }
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH((dispatch.run(), (void)dispatch.output()), std::string(words));
}

TEST_F(Faults, WithNoWordForThemStopTheStream) {
  for (const Case& its : std::span(kCases).first(on_simulator() ? kCases.size() : 5)) {
    Typed typed = its.typed();
    expect_assertion(typed.dispatch, its.assertion);
  }
}

// Each of these is the first to read the segments in some dispatch.
TEST_F(Faults, StopTheStreamWhicheverPassReadsThem) {
  Config config = kLargestWithIndices;
  config.offset = SEGSORT_NONE;
  config.length = SEGSORT_I32;
  const std::vector<std::pair<std::int64_t, std::string>> passes{
      {20, "plan"}, {200, "bunch"}, {900, "pick"}, {5000, "select"}};
  for (const auto& [length, pass] : passes) {
    Input input = make_input(config, {length, 3, 3}, Keys::kSmooth);
    input.k = 2;
    input.segments[2].end += length;
    const Trace trace;
    EXPECT_EQ(sort(config, input).faults, SEGSORT_FAULT_TOO_LONG);
    EXPECT_TRUE(trace.launched({pass}));
    Dispatch dispatch(config, input);
    expect_assertion(dispatch, "must not be longer than its row");
  }
}

TEST_F(Faults, IdsOfNoSegmentsAreOutOfRange) {
  Config config = kLargestWithIndices;
  config.flags = SEGSORT_BUILD_BY_POSITION;
  Input input = make_input(config, {2}, Keys::kSmooth);
  input.segments_as = SEGSORT_AS_IDS;
  input.k = 1;
  Dispatch dispatch(config, input);
  dispatch.args.num_segments = 0;
  check(dispatch.run());
  EXPECT_EQ(dispatch.output().faults, SEGSORT_FAULT_ID_OUT_OF_RANGE);
}

TEST_F(Faults, ACheckOfSoundSegmentsPasses) {
  Typed typed(SEGSORT_AS_PAIRS, {3, 5, 0, 6, 2, 3}, 3);
  segsort_dispatch_args& args = typed.dispatch.args;
  segsort_fault first{};
  args.flags = SEGSORT_CHECK_ONLY;
  args.first_fault = &first;
  args.keys_in = args.keys_out = nullptr;
  EXPECT_EQ(typed.dispatch.run(), SEGSORT_OK);
  EXPECT_EQ(std::tie(first.segment, first.item, first.faults), std::tuple(-1, -1, 0U));
}

TEST_F(Faults, TheFirstOfManyIsFound) {
  Input input = make_input(kKeysOnly, Lengths(9000, 2), Keys::kSmooth);
  for (const std::size_t s : {8000, 4321, 4400}) input.segments[s - 1].end = input.segments[s].begin += 3;
  input.flags = SEGSORT_CHECK_ONLY;
  EXPECT_TRUE(fails_with(Dispatch(kKeysOnly, input).run(), SEGSORT_ERROR_BAD_SEGMENTS, "segment 4321 [8645, 8644)"));
}

TEST_F(Faults, IdsThatDecreaseLeaveAllUnsortedAndOthersOnlyTheirItems) {
  const auto sorted = [](const Numbers& ids) {
    const Typed typed(SEGSORT_AS_IDS, ids, 2);
    check(typed.dispatch.run());
    return elements_of<std::uint32_t>(typed.dispatch.output().keys);
  };
  EXPECT_EQ(sorted({0, 0, 1, 1, 1, 0}), std::vector(6, kGap));
  EXPECT_EQ(sorted({-1, 0, 0, 1, 1, 2}), (std::vector<std::uint32_t>{kGap, 4, 5, 2, 3, kGap}));
}

// So a sort in place loses nothing.
TEST_F(Faults, OfSegmentsThatOverlapOnlyDisjointOnesAreSorted) {
  Random random(2);
  for (const Config& config : {kPairs, kAverageRanks, kUniqueKeys, kTwoColumns}) {
    for (const std::int64_t longest : {3, 70, 3000, 40000}) {
      Input input = make_input(config, {50000}, Keys::kSmooth);
      input.keys_in_place = config.may_sort_in_place();
      input.segments.resize(std::min<std::int64_t>(150000 / longest, 3000));
      for (Segment& segment : input.segments) {
        segment.begin = static_cast<std::int64_t>(random() % (50000 - longest));
        segment.end = segment.begin + static_cast<std::int64_t>(random() % (longest + 1));
      }
      input.segments.push_back({49990, 50000});
      input.segments.push_back({49990, 49991});
      EXPECT_EQ(sort(config, input).faults, SEGSORT_FAULT_OVERLAP);
      EXPECT_TRUE(sorts_right(config, input)) << longest;
    }
  }
}

TEST_F(Faults, OffsetsThatAreVouchedForMayDecreaseAsInCub) {
  Typed typed(SEGSORT_AS_OFFSETS, {3, 6, 0, 3}, 3);
  typed.dispatch.args.flags = SEGSORT_DISJOINT;
  typed.dispatch.args.faults = nullptr;
  check(typed.dispatch.run());
  EXPECT_EQ(elements_of<std::uint32_t>(typed.dispatch.output().keys), (std::vector<std::uint32_t>{4, 5, 6, 1, 2, 3}));
}

TEST_F(Faults, RowsWithNoLengthAreRefused) {
  const Config config{.key = {SEGSORT_U16}, .offset = SEGSORT_NONE};
  Dispatch dispatch(config, make_input(config, {6}, Keys::kSmooth));
  dispatch.args.segment_length = 0;
  EXPECT_TRUE(fails_with(dispatch.run(), SEGSORT_ERROR_INVALID_ARGUMENT, "segment_length is 0, and num_items is 6"));
}

}  // namespace
}  // namespace test
