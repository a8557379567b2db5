// Top-k at its edges, and keys that mislead its filter.
#include <numeric>

#include "support/dispatch.h"
#include "support/limits.h"
#include "support/reference.h"
#include "support/trace.h"
#include "thread/sample.h"

namespace test {
namespace {

using Ints = std::vector<std::int32_t>;
using TopK = DeviceTest;

constexpr std::int32_t kNoIndex = static_cast<std::int32_t>(kGap);

const Config kLeastRows{.algorithm = SEGSORT_TOP_K, .key = {SEGSORT_I32}, .offset = SEGSORT_NONE};
const Config kLeastByLess{
    .algorithm = SEGSORT_TOP_K, .key = {SEGSORT_I32}, .value = {SEGSORT_U32}, .ordering = &kLessInt};

Input with_k(Input input, std::int64_t k) {
  input.k = k;
  input.k_per_segment.assign(input.k_per_segment.empty() ? 0 : input.segments.size(), k);
  return input;
}

TEST_F(TopK, TiesGoToTheEarlierItemAndUnusedOutputsStay) {
  Input input = input_of(kLargestWithIndices, bytes_of<float>({5, 4, 1, 9, 3, 9, 9, 2, 8, 7, 6}),
                         {{0, 2}, {2, 2}, {2, 7}, {7, 9}, {9, 11}});
  input.k = 3;
  input.k_per_segment = {3, 3, 2, -1, 100};
  EXPECT_EQ(elements_of<std::int32_t>(sort(kLargestWithIndices, input).values),
            (Ints{0, 1, kNoIndex, kNoIndex, kNoIndex, kNoIndex, 1, 3, kNoIndex, kNoIndex, kNoIndex, kNoIndex, 0, 1,
                  kNoIndex}));
}

TEST_F(TopK, AKOfZeroNeedsNoOutputsAndStillFindsFaults) {
  Input input = with_k(make_input(kLargestWithIndices, {5, 500, 50000}, Keys::kSmooth), 0);
  input.segments.back().end += 1;
  EXPECT_EQ(sort(kLargestWithIndices, input).faults, SEGSORT_FAULT_OUT_OF_RANGE);
}

TEST_F(TopK, EveryKindOfKeysAtEveryScaleOfK) {
  const Trace trace;
  for (int kind = 0; kind < static_cast<int>(Keys::kCount); ++kind) {
    const Input input =
        make_input(kLargestWithIndices, {1, 3, 30, 140, 256, 257, 1024, 8704, 8705, 40000}, static_cast<Keys>(kind));
    for (const std::int64_t k : {1, 4, 17, 256, 257, 2176, 8705, 39999})
      EXPECT_TRUE(sorts_right(kLargestWithIndices, with_k(input, k))) << "keys of kind " << kind;
  }
  EXPECT_TRUE(trace.took(
      {Path::kPlanPicks, Path::kBucketSortFirstBucketsOnly, Path::kFilterFirstRound, Path::kLongSortFirstRound}));
}

TEST_F(TopK, RowsOfOneLength) {
  for (const std::int64_t length : {1, 32, 1000, 8704, 128000}) {
    for (const std::int64_t k : {1, 50, 3000})
      EXPECT_TRUE(sorts_right(kLeastRows, with_k(make_input(kLeastRows, Lengths(3, length), Keys::kSmooth), k)));
  }
}

TEST_F(TopK, WithScratchToSpendALargeKSkipsTheFilter) {
  for (const std::int64_t length : {20000, 80000}) {
    Input input = with_k(make_input(kLeastRows, Lengths(3, length), Keys::kSmooth), 3000);
    input.spends_scratch = true;
    const Trace trace;
    EXPECT_TRUE(sorts_right(kLeastRows, input));
    EXPECT_TRUE(trace.took({3 * length <= kMostRankedItems ? Path::kRankRunsTile : Path::kLongSortFirstRound}));
    EXPECT_TRUE(trace.avoided(Path::kFilterFirstRound));

    // What was enough without the flag still is.
    Dispatch dispatch(kLeastRows, input);
    segsort_dispatch_args thrifty = dispatch.args;
    thrifty.flags = 0;
    check(segsort_scratch_size(handle_for(kLeastRows), &thrifty, &dispatch.args.scratch_size));
    check(dispatch.run());
    EXPECT_TRUE(matches_reference(kLeastRows, input, dispatch.output()));
    EXPECT_TRUE(trace.took({Path::kFilterFirstRound}));
  }
}

// Each segment's positions, ascending, each above the bits of its key.
std::vector<std::uint64_t> sets_of(const Input& input, const Output& output) {
  const auto keys = elements_of<std::uint32_t>(output.keys);
  const auto positions = elements_of<std::uint32_t>(output.values);
  std::vector<std::uint64_t> items(keys.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = std::uint64_t{positions[i]} << 32 | keys[i];
  for (std::size_t first = 0; first < items.size(); first += input.k) std::sort(&items[first], &items[first] + input.k);
  return items;
}

void check_in_any_order(const Lengths& lengths, Keys kind, std::int64_t k) {
  Input input = with_k(make_input(kLargestWithIndices, lengths, kind), k);
  const auto expected = sets_of(input, reference_sort(kLargestWithIndices, input));
  input.flags = SEGSORT_ANY_ORDER;
  const Output output = sort(kLargestWithIndices, input);
  EXPECT_TRUE(sets_of(input, output) == expected) << "keys of kind " << static_cast<int>(kind);
  EXPECT_TRUE(output == sort(kLargestWithIndices, input));
}

TEST_F(TopK, InAnyOrderTakesTheSameItemsAndAlwaysAlike) {
  const Trace trace;
  for (const Keys kind : {Keys::kSmooth, Keys::kFew, Keys::kClustered, Keys::kExtremes})
    check_in_any_order({5, 3000, 25000, kMostRankedItems}, kind, kMostRankedItems / 2);
  EXPECT_TRUE(trace.took({Path::kLongSortUnsorted}));
}

using CoarseBuckets = DeviceTest;

TEST_F(CoarseBuckets, OfATopKInAnyOrderAreOnlyCopied) {
  const Trace trace;
  check_in_any_order({kLongestFine + 5000}, Keys::kSmooth, kLongestFine - 90000);
  EXPECT_TRUE(trace.took({Path::kLongSortCoarse, Path::kLongSortUnsorted}));
}

// The samples are all below the other keys, so that too few pass, or all above them, so that too many do.
TEST_F(TopK, AMisleadingSampleCostsOnlyTime) {
  constexpr std::int64_t kLength = 30000;
  constexpr std::int64_t kWanted = kMostSelected + 1;
  constexpr int kSamples = kPolicy.filter.few_samples;
  for (const Config& config : {kLeastRows, kLeastByLess}) {
    for (const std::int32_t sampled : {INT32_MIN, INT32_MAX - kSamples}) {
      Input input = with_k(make_input(config, {kLength, kLength}, Keys::kSmooth), kWanted);
      Ints keys = elements_of<std::int32_t>(input.keys);
      for (int i = 0; i < kSamples; ++i) keys[segsort::sample_position(i, kLength / kSamples)] = sampled + i;
      input.keys = bytes_of(keys);
      const Trace trace;
      EXPECT_TRUE(sorts_right(config, input));
      if (sampled > 0 && config.has_comparator()) continue;  // it has room for all
      EXPECT_TRUE(trace.took({sampled < 0 ? Path::kFilterTooFew : Path::kFilterTooMany, Path::kFilterLaterRound}));
    }
  }
}

TEST_F(TopK, ScratchIsSmallBesideTheKeys) {
  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_segments = 256;
  args.segment_length = 128000;
  args.num_items = args.num_segments * args.segment_length;
  args.k = 50;
  check(segsort_scratch_size(handle_for(kLeastRows), &args, &args.scratch_size));
  EXPECT_LT(args.scratch_size, args.num_items / 50);
}

}  // namespace
}  // namespace test
