// Gaps, faults, empty segments, overlaps and sorting in place.
#include "support/dispatch.h"
#include "support/operator_configs.h"
#include "support/trace.h"

namespace test {
namespace {

using Words = std::vector<std::uint32_t>;
using Segments = DeviceTest;

Input words(const Words& keys, std::vector<Segment> segments) {
  return input_of(kKeysOnly, bytes_of(keys), std::move(segments));
}

void expect_output(const Input& input, const Words& keys, std::uint32_t faults) {
  const Output output = sort(kKeysOnly, input);
  EXPECT_EQ(elements_of<std::uint32_t>(output.keys), keys);
  EXPECT_EQ(output.faults, faults);
}

TEST_F(Segments, GapsAreNotWritten) {
  Input input = words({7, 3, 99, 98, 6, 1}, {{0, 2}, {4, 6}});
  expect_output(input, {3, 7, kGap, kGap, 1, 6}, 0);
  input.keys_in_place = true;
  expect_output(input, {3, 7, 99, 98, 1, 6}, 0);
}

TEST_F(Segments, GapsAreCopiedOnRequest) {
  Input input = words({7, 3, 99, 98, 6, 1, 0}, {{4, 6}, {0, 2}, {5, 8}});
  input.copies_gaps = true;
  expect_output(input, {3, 7, 99, 98, 1, 6, 0}, SEGSORT_FAULT_OUT_OF_RANGE);
  input.segments.clear();
  expect_output(input, {7, 3, 99, 98, 6, 1, 0}, 0);
}

TEST_F(Segments, GapsOfALargeInputAreFoundFirst) {
  std::vector<Segment> dense;
  for (std::int64_t begin = 9000; begin < 12000; begin += 3) dense.push_back({begin, begin + 2});
  const std::vector<Segment> sparse{{20000, 20300}, {20305, 21000}, {21000, 500000}, {90000, 90400}, {90400, 90000}};
  const std::vector<Segment> shuffled{{100000, 100400}, {-3, 5}, {7, 400}, {139700, 140000}, {50000, 50001}};
  for (const Config& config : {kPairs, kWideArgsort}) {
    Input input = make_input(config, {140000}, Keys::kSmooth);
    input.copies_gaps = true;
    const Trace trace;
    for (const std::vector<Segment>& segments : {dense, sparse, shuffled, {}}) {
      input.segments = segments;
      EXPECT_TRUE(matches_reference(config, input, sort(config, input))) << config << ", " << segments.size();
    }
    EXPECT_TRUE(trace.took({Path::kGapsShort, Path::kGapsHulls}));
  }
}

TEST_F(Segments, GapsCostNoCopyWhereThereAreNone) {
  Input input = make_input(kKeysOnly, Lengths(600, 220), Keys::kSmooth);
  input.copies_gaps = true;
  const Trace trace;
  EXPECT_TRUE(matches_reference(kKeysOnly, input, sort(kKeysOnly, input)));
  for (const Path path : {Path::kGapsAllItems, Path::kGapsShort, Path::kGapsHulls}) EXPECT_TRUE(trace.avoided(path));
}

TEST_F(Segments, NumItemsIsTheExtentAndNotTheSumOfLengths) {
  Input input = words({7, 3, 99, 98, 6, 1}, {{0, 2}, {4, 6}});
  input.num_items = 4;
  expect_output(input, {3, 7, kGap, kGap, kGap, kGap}, SEGSORT_FAULT_OUT_OF_RANGE);
}

TEST_F(Segments, OutOfRangeIsSkippedAndFlagged) {
  for (const Segment bad : {Segment{2, 7}, Segment{-1, 2}, Segment{INT32_MIN, INT32_MAX}}) {
    const Input input = words({8, 5, 9, 2, 6}, {{0, 2}, bad});
    expect_output(input, {5, 8, kGap, kGap, kGap}, SEGSORT_FAULT_OUT_OF_RANGE);
  }
  expect_output(words({}, {{0, 1}}), {}, SEGSORT_FAULT_OUT_OF_RANGE);
}

TEST_F(Segments, OffsetsAtTheEndsOfTheirTypeAreFlagged) {
  const Config unsigned_offsets{.key = {SEGSORT_I16}, .value = {SEGSORT_U128}, .offset = SEGSORT_U64};
  for (const Config& config : {kWideArgsort, unsigned_offsets}) {
    Input input = make_input(config, {5}, Keys::kEqual);
    input.segments = {config.offset == SEGSORT_U64 ? Segment{0, -1} : Segment{INT64_MIN, INT64_MAX}};
    const Output output = sort(config, input);
    EXPECT_EQ(output.faults, SEGSORT_FAULT_OUT_OF_RANGE);
    EXPECT_EQ(output.keys, Bytes(input.keys.size(), kUnwritten));
  }
}

TEST_F(Segments, EmptyOnesAreNoFault) {
  expect_output(words({5, 4, 9, 8}, {{0, 2}, {2, 2}, {2, 4}}), {4, 5, 8, 9}, 0);
  expect_output(words({5, 4, 9, 8}, {{3, 1}, {9, 9}, {-1, -5}}), {kGap, kGap, kGap, kGap}, 0);
  expect_output(words({}, {{0, 0}}), {}, 0);
  Input no_segments = words({2, 1}, {});
  no_segments.segments.clear();
  expect_output(no_segments, {kGap, kGap}, 0);
}

TEST_F(Segments, FaultsAreAddedToTheWord) {
  Dispatch dispatch(kKeysOnly, words({2, 1}, {{0, 3}}));
  const DeviceBytes faults(bytes_of(Words{0x100}));
  dispatch.args.faults = reinterpret_cast<std::uint32_t*>(faults.data());
  check(dispatch.run());
  EXPECT_EQ(elements_of<std::uint32_t>(faults.download()), Words{0x100 | SEGSORT_FAULT_OUT_OF_RANGE});
}

TEST_F(Segments, LongerThanPromisedIsSkippedAndFlagged) {
  for (const std::int64_t promise : {5, 256, 257, 8704, 8705}) {
    Input input = make_input(kPairs, {promise, 3, promise + 1, promise - 1}, Keys::kSmooth);
    input.max_segment_length = promise;
    const Output output = sort(kPairs, input);
    EXPECT_EQ(output.faults, SEGSORT_FAULT_TOO_LONG);
    EXPECT_TRUE(matches_reference(kPairs, input, output)) << promise;
  }
}

TEST_F(Segments, DescendingKeepsEqualKeysInInputOrder) {
  const Output output = sort(kWideArgsort, input_of(kWideArgsort, bytes_of<std::int64_t>({0, 1, 0})));
  EXPECT_EQ(elements_of<std::int64_t>(output.values), (std::vector<std::int64_t>{1, 0, 2}));
}

TEST_F(Segments, EachArrayMayBeSortedInPlace) {
  for (int which = 1; which < 4; ++which) {
    Input input = make_input(kPairs, {3, 100, 5000, 100000}, Keys::kSmooth);
    input.keys_in_place = (which & 1) != 0;
    input.values_in_place = (which & 2) != 0;
    EXPECT_TRUE(sorts_right(kPairs, input));
  }
}

// If a caller vouches for segments that do overlap, the lists in scratch must hold, and other items be left alone.
TEST_F(Segments, OverlappingOnesStayWithinTheirItems) {
  for (const std::int64_t length : {100, 300, 5000, 20000}) {
    Input input = make_input(kPairs, {length + 10}, Keys::kSmooth);
    input.segments.assign(40, {0, length});
    input.flags = SEGSORT_DISJOINT;
    const std::vector<std::uint32_t> keys = elements_of<std::uint32_t>(sort(kPairs, input).keys);
    EXPECT_EQ(Words(keys.begin() + length, keys.end()), Words(10, kGap));
  }
}

// Their buckets then hold each other's keys, which are outside those buckets' bounds.
TEST_F(Segments, OverlappingLongOnesStayWithinTheirItems) {
  constexpr std::int64_t kLength = 1200000;
  Random random(11);
  Words keys(2 * kLength);
  for (std::uint32_t& key : keys) key = static_cast<std::uint32_t>(random() % 4096);
  Input input = words(keys, {{0, kLength}, {kLength / 3, kLength / 3 + kLength}});
  input.flags = SEGSORT_DISJOINT;
  const Words sorted = elements_of<std::uint32_t>(sort(kKeysOnly, input).keys);
  EXPECT_EQ(Words(sorted.begin() + 4 * kLength / 3, sorted.end()), Words(2 * kLength / 3, kGap));
}

// A team that reads its keys a second time then finds others, outside the bounds of the first.
TEST_F(Segments, OverlappingWindowsOfClustersStayWithinTheirItems) {
  constexpr std::int64_t kItems = 44000;
  Random random(12);
  Words keys(kItems + 10, kGap);
  for (std::int64_t i = 0; i < kItems; ++i)
    keys[i] = static_cast<std::uint32_t>(random() % 8 * 500000000 + i * 16 + random() % 16);
  Input input = words(keys, {});
  input.segments.clear();
  for (std::int64_t end = 4000; end <= kItems; end += 200) input.segments.push_back({end - 4000, end});
  input.keys_in_place = true;
  input.flags = SEGSORT_DISJOINT;
  const Words sorted = elements_of<std::uint32_t>(sort(kKeysOnly, input).keys);
  EXPECT_EQ(Words(sorted.begin() + kItems, sorted.end()), Words(10, kGap));
}

// With the search for overlaps off, only the guard bytes and a crash can tell; ASan and memcheck see every access.
TEST_F(Segments, GarbageOffsetsStayWithinTheArrays) {
  Random random(7);
  for (const Config& config : {kKeysOnly, kWideArgsort, kLessPairs, kNullablePairs, kLargestWithIndices}) {
    for (const std::int64_t reach : {200, 3000, 25000, 220000}) {
      Input input = make_input(config, {reach + 100}, Keys::kLowEntropy, random());
      input.keys_in_place = input.values_in_place = reach != 3000 && !config.top_k();
      const auto offset = [&] {
        return static_cast<std::int64_t>(random() % 4 == 0 ? random() : random() % (reach + 300) - 100);
      };
      input.segments.resize(reach > 25000 ? 20 : 200);
      for (Segment& segment : input.segments) segment = {offset(), offset()};
      draw_k_and_masks(config, input, random);
      EXPECT_TRUE(matches_reference(config, input, sort(config, input))) << config;
      input.flags = SEGSORT_DISJOINT;
      EXPECT_EQ(sort(config, input).faults, SEGSORT_FAULT_OUT_OF_RANGE) << config;
    }
  }
}

TEST_F(Segments, ManyTiesGiveTheSameBitsEveryTime) {
  Random random(6);
  Lengths lengths(on_simulator() ? 20 : 2000);
  for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(1 + random() % 6000);
  Input input = make_input(kPairs, lengths, Keys::kEqual);
  std::vector<float> keys(input.num_items);
  for (float& key : keys) key = static_cast<float>(random() % 100);
  input.keys = bytes_of(keys);

  const Dispatch dispatch(kPairs, input);
  check(dispatch.run());
  const Output first = dispatch.output();
  EXPECT_TRUE(matches_reference(kPairs, input, first));
  for (int run = 1; run < (on_simulator() ? 2 : 100); ++run) {
    check(dispatch.run());
    ASSERT_TRUE(dispatch.output().values == first.values) << "run " << run;
  }
}

}  // namespace
}  // namespace test
