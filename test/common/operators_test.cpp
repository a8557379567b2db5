// Comparators, projections and readers: LTO-IR on the GPU, and C++ source on the simulator.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/dispatch.h"
#include "support/operator_configs.h"
#include "support/trace.h"

namespace test {
namespace {

using Ints = std::vector<std::int32_t>;
using WithOperators = ConfigTest;
using Operators = DeviceTest;

TEST_P(WithOperators, SortEveryKindOfKeys) {
  Random random(std::hash<std::string>()(name_of(GetParam())));
  for (const Keys kind :
       {Keys::kRandomBits, Keys::kSmooth, Keys::kFew, Keys::kClustered, Keys::kDescending, Keys::kExtremes}) {
    EXPECT_TRUE(sorts_right(GetParam(), draw_input(GetParam(), kind, random))) << static_cast<int>(kind);
  }
  EXPECT_TRUE(sorts_right(GetParam(), make_input(GetParam(), {20000, 20000}, Keys::kFew)));
}

INSTANTIATE_TEST_SUITE_P(, WithOperators, testing::ValuesIn(kOperatorConfigs), testing::PrintToStringParamName());

TEST_F(Operators, MergePassesOfEveryCountInOneDispatch) {
  Input input = make_input(kLessPairs, {8704, 8705, 17408, 17409, 13056, 34816, 34817, 5, 150000}, Keys::kFew);
  EXPECT_TRUE(sorts_right(kLessPairs, input));
  input.keys_in_place = input.values_in_place = true;
  input.max_segment_length = 34817;
  EXPECT_TRUE(sorts_right(kLessPairs, input));
}

TEST_F(Operators, MoreMergeTilesThanABlockFindsAtOnce) {
  EXPECT_TRUE(sorts_right(kLessPairs, make_input(kLessPairs, Lengths(on_simulator() ? 50 : 7000, 9000), Keys::kEqual)));
}

// Only the valid items of segments have the tag that the watched operators look for.
void expect_operator_sees_only_keys(const Config& config, Input input) {
  const std::size_t ints = config.key_size() / 4;
  Ints words = elements_of<std::int32_t>(input.keys);
  for (Segment& segment : input.segments) {
    ++segment.begin;
    for (std::int64_t i = segment.begin; i < segment.end; ++i) {
      if (!input.is_null(i)) words[i * ints + 1] = words[i * ints] ^ kKeyTag;
    }
  }
  input.keys = bytes_of(words);

  const DeviceBytes violations(Bytes(sizeof(int)));
  const void* state = violations.data();
  Dispatch dispatch(config, input);
  dispatch.args.op_state = &state;
  check(dispatch.run());
  EXPECT_TRUE(matches_reference(config, input, dispatch.output())) << config;
  EXPECT_EQ(violations.download(), Bytes(sizeof(int))) << config;
}

TEST_F(Operators, SeeNeitherPaddingNorGapsNorNulls) {
  Random random(8);
  for (const Op* op : {&kLessWatched, &kProjectWatched}) {
    for (const Config& config :
         {Config{.key = bytes(8, 4), .ordering = op}, Config{.key = bytes(40, 4), .ordering = op},
          Config{.algorithm = SEGSORT_TOP_K, .key = bytes(8, 4), .null_order = SEGSORT_NULLS_FIRST, .ordering = op},
          Config{.algorithm = SEGSORT_TOP_K, .key = bytes(40, 4), .null_order = SEGSORT_NULLS_LAST, .ordering = op}}) {
      Input input = make_input(config, {4, 12, 100, 300, 3000, 20000}, Keys::kClustered);
      if (config.nullable()) input.masks = {make_mask(input.num_items, 0.3, 3, random)};
      for (const std::int64_t k : {20, 15000}) {
        input.k = config.top_k() ? k : 0;
        expect_operator_sees_only_keys(config, input);
      }
    }
  }
}

TEST_F(Operators, SeeOnlyKeysInFurtherRounds) {
  const Config config{.key = bytes(8, 4), .ordering = &kProjectWatchedFloat};
  const Trace trace;
  expect_operator_sees_only_keys(config, make_input(config, {100, 200, 250}, Keys::kClustered));
  EXPECT_TRUE(trace.took({Path::kPlanAnotherRound}));
}

// Copies of a full piece leave no room in its list for the first run of the long segment.
TEST_F(Operators, SeeNoScratchWhenSegmentsOverlap) {
  const Config config{.key = bytes(8, 4), .ordering = &kLessWatched};
  Ints words(40000, 0);
  for (std::size_t i = 1; i < words.size(); i += 2) words[i] = kKeyTag;
  const DeviceBytes violations(Bytes(sizeof(int)));
  const void* state = violations.data();
  std::vector<Segment> segments(20, {0, 8704});
  segments.push_back({10000, 20000});
  Dispatch dispatch(config, input_of(config, bytes_of(words), segments));
  dispatch.args.op_state = &state;
  dispatch.args.flags = SEGSORT_DISJOINT;
  check(dispatch.run());
  EXPECT_EQ(dispatch.output().faults, 0);
  EXPECT_EQ(violations.download(), Bytes(sizeof(int)));
}

// The order is unspecified. With the last two faults, the long segments are spoilt in their first, last and later
// rounds.
TEST_F(Operators, ABrokenComparatorGivesEachSegmentItsOwnItemsOnce) {
  const Config argsort{
      .key = {SEGSORT_F32}, .value = {SEGSORT_I32}, .index = SEGSORT_INDEX_IN_SEGMENT, .ordering = &kLessBroken};
  Config top_k = argsort;
  top_k.algorithm = SEGSORT_TOP_K;
  const Trace trace;
  for (const Config& config : {argsort, top_k}) {
    Input input = make_input(config, {5, 40, 200, 1000, 8000, 17000, 30000, 80000}, Keys::kExtremes);
    input.k = config.top_k() ? 25000 : 0;
    input.keys_in_place = !config.top_k();
    const Ints keys = elements_of<std::int32_t>(input.keys);
    for (const int fault : {0, 1, 2}) {
      Dispatch dispatch(config, input);
      dispatch.args.op_state = &fault;
      check(dispatch.run());
      const Output output = dispatch.output();
      const Ints sorted = elements_of<std::int32_t>(output.keys);
      const Ints positions = elements_of<std::int32_t>(output.values);
      for (std::int64_t s = 0; s < std::ssize(input.segments); ++s) {
        const auto [begin, end] = input.segments[s];
        const std::int64_t first = config.top_k() ? s * input.k : begin;
        std::vector<bool> is_seen(end - begin);
        for (std::int64_t i = first; i < first + std::min(end - begin, config.top_k() ? input.k : end); ++i) {
          ASSERT_FALSE(is_seen.at(positions[i])) << config << ", fault " << fault << ", segment " << s;
          is_seen[positions[i]] = true;
          ASSERT_EQ(sorted[i], keys[begin + positions[i]]);
        }
      }
    }
  }
  EXPECT_TRUE(trace.took({Path::kMergeSortGivenUp}));
}

// The comparator is `a < b`, which is an order on all but the last segment.
TEST_F(Operators, NansLoseNoNumberAndSpoilNoOtherSegment) {
  const Config config{.key = {SEGSORT_F32}, .ordering = &kLessBroken};
  const int blind_to_nans = 1;
  for (const std::int64_t length : {100, 1000, 40000}) {
    Input input = make_input(config, {60, length, length}, Keys::kSmooth);
    std::vector<float> keys = elements_of<float>(input.keys);
    for (std::int64_t i = 60 + length; i < input.num_items; i += 20) keys[i] = NAN;
    input.keys = bytes_of(keys);
    Dispatch dispatch(config, input);
    dispatch.args.op_state = &blind_to_nans;
    check(dispatch.run());
    std::vector<float> sorted = elements_of<float>(dispatch.output().keys);
    const auto with_nans_last = [](float a, float b) { return std::isnan(b) ? !std::isnan(a) : a < b; };
    for (const Segment segment : input.segments)
      std::sort(&keys[segment.begin], keys.data() + segment.end, with_nans_last);
    std::sort(sorted.begin() + 60 + length, sorted.end(), with_nans_last);
    EXPECT_TRUE(bytes_of(sorted) == bytes_of(keys)) << length;
  }
}

Handle build_with_source(const Config& config, const std::vector<segsort_code>& code,
                         const std::function<void(segsort_build_desc&)>& name_operators) {
  segsort_build_desc desc = config.desc();
  desc.code = code.data();
  desc.num_code = code.size();
  name_operators(desc);
  return build(desc);
}

Ints sorted_by(const Handle& handle, const Ints& keys, const void* state = nullptr) {
  Dispatch dispatch(kKeysOnly, input_of(kKeysOnly, bytes_of(keys)), handle.get());
  dispatch.args.op_state = state;
  check(dispatch.run());
  return elements_of<std::int32_t>(dispatch.output().keys);
}

TEST_F(Operators, EntriesCallEachOtherAndDuplicatesCountOnce) {
  const segsort_code caller = source(R"(
    extern "C" __device__ int weight(int key);
    extern "C" __device__ bool sort(const int* sign, int a, int b) { return *sign * weight(a) < *sign * weight(b); })");
  const segsort_code callee = source(R"(extern "C" __device__ int weight(int32_t key) { return min(key % 10, 5); })");
  const Handle handle = build_with_source(kKeysOnly, {caller, callee, caller}, [](auto& desc) {
    desc.less = {"sort", SEGSORT_CALL_BY_VALUE, 4, 4, 0};
  });
  for (const int sign : {1, -1})
    EXPECT_EQ(sorted_by(handle, {19, 31, 7, 22}, &sign), (sign > 0 ? Ints{31, 22, 19, 7} : Ints{19, 7, 22, 31}));
  EXPECT_NE(std::string(segsort_describe(handle.get()))
                .find(R"("less": {"name": "sort", "call": "by_value", "state_size": 4})"),
            std::string::npos);
}

TEST_F(Operators, OneNameWithTwoBodies) {
  const auto build_with = [](const std::string& body) {
    const std::string text = "extern \"C\" __device__ bool less(int a, int b) { return " + body + "; }";
    return build_with_source(kKeysOnly, {source(text)}, [](auto& desc) {
      desc.less = {"less", SEGSORT_CALL_BY_VALUE};
    });
  };
  const Handle up = build_with("a < b");
  const Handle down = build_with("a > b");
  EXPECT_EQ(sorted_by(up, {2, 3, 1}), (Ints{1, 2, 3}));
  EXPECT_EQ(sorted_by(down, {2, 3, 1}), (Ints{3, 2, 1}));
}

TEST_F(Operators, StatelessReadersNeedNoArrays) {
  const segsort_code code = source(R"(
    extern "C" __device__ int thirds(int64_t index) { return 3 * index; }
    extern "C" __device__ void countdown(const int64_t* index, unsigned* key) { *key = 100 - *index; })");
  const Handle handle = build_with_source(kKeysOnly, {code}, [](auto& desc) {
    desc.offsets.read = {"thirds", SEGSORT_CALL_BY_VALUE};
    desc.keys.read = {"countdown"};
  });
  Dispatch dispatch(kKeysOnly, make_input(kKeysOnly, {3, 3}, Keys::kEqual), handle.get());
  dispatch.args.begin_offsets = dispatch.args.end_offsets = nullptr;
  EXPECT_TRUE(
      fails_with(dispatch.run(), SEGSORT_ERROR_INVALID_ARGUMENT, "keys_in must not be set: countdown has no state"));
  dispatch.args.keys_in = nullptr;
  check(dispatch.run());
  EXPECT_EQ(elements_of<std::int32_t>(dispatch.output().keys), (Ints{98, 99, 100, 95, 96, 97}));
}

TEST_F(Operators, AReadersResultIsAlignedAndItsPaddingZero) {
  const segsort_code code = source(R"(
    struct alignas(64) Line { char is_aligned; };
    extern "C" __device__ void read_line(const int64_t*, Line* line) { line->is_aligned = uintptr_t(line) % 64 == 0; })");
  const Config config{.value = bytes(64, 64)};
  const Handle handle = build_with_source(config, {code}, [](auto& desc) { desc.values.read = {"read_line"}; });
  Dispatch dispatch(config, make_input(config, {1000}, Keys::kEqual), handle.get());
  const DeviceBytes lines(Bytes(1001 * 64, kUnwritten));
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(lines.data()) % 64;
  dispatch.args.values_in = nullptr;
  dispatch.args.values_out = lines.data() + skipped;
  check(dispatch.run());
  const Bytes got = lines.download(skipped);
  for (std::size_t i = 0; i < 1000 * 64; ++i) ASSERT_EQ(got[i], i % 64 == 0 ? 1 : 0) << i;
}

TEST_F(Operators, AMissingStateIsNamed) {
  const Config& config = kOperatorConfigs.at(2);
  const Input input = make_input(config, {3}, Keys::kEqual);
  Dispatch no_order(config, input);
  no_order.args.op_state = nullptr;
  EXPECT_TRUE(fails_with(no_order.run(), SEGSORT_ERROR_INVALID_ARGUMENT, "op_state is null"));
  Dispatch no_keys(config, input);
  no_keys.args.keys_in = nullptr;
  EXPECT_TRUE(fails_with(no_keys.run(), SEGSORT_ERROR_INVALID_ARGUMENT, "keys_in is null"));
}

}  // namespace
}  // namespace test
