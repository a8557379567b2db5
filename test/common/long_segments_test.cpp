// Every way of the sort of long segments.
#include <algorithm>

#include "passes/long_sort/sampler.h"
#include "support/dispatch.h"
#include "support/limits.h"
#include "support/operator_configs.h"
#include "support/trace.h"

namespace test {
namespace {

constexpr std::int64_t kTile = kLongSort.capacity();

// With top-k, nearly all items are kept, so that segments reach the sort. No key is null.
Input long_input(const Config& config, Lengths lengths, Keys kind) {
  Input input = make_input(config, lengths, kind);
  input.k = config.top_k() ? std::ranges::max(lengths) - 1000 : 0;
  std::ranges::fill(input.k_per_segment, input.k);
  input.masks.clear();
  input.keys_in_place = input.values_in_place = config.may_sort_in_place() && config.index == SEGSORT_NO_INDEX;
  return input;
}

void set_key(const Config& config, Input& input, std::int64_t index, std::uint64_t bits) {
  std::memcpy(&input.keys[index * config.key_size()], &bits, config.key_size());
}

// Every place that is sampled holds a key below all others, so that one bucket gets nearly everything.
Input defeating_the_sample(const Config& config, std::int64_t length) {
  Input input = long_input(config, {length}, Keys::kEqual);
  Random random(3);
  for (std::int64_t i = 0; i < length; ++i) set_key(config, input, i, 100000 + random() % 30000);
  const segsort::long_sort::Sampler<kLongSort> sampler(length, 0);
  for (int sample = 0; sample < sampler.count(); ++sample) set_key(config, input, sampler.position(sample), sample);
  return input;
}

class LongSegments : public ConfigTest {
 protected:
  Trace trace_;
};

TEST_P(LongSegments, AtTheEdgesOfTiles) {
  const Lengths lengths{kLongestOnChip + 1, 3 * kTile - 1, 3 * kTile, 3 * kTile + 1, kLongestPiece + 1, 120000};
  EXPECT_TRUE(sorts_right(GetParam(), long_input(GetParam(), lengths, Keys::kSmooth)));
  EXPECT_TRUE(trace_.took({Path::kLongSortFirstRound}));
  EXPECT_TRUE(trace_.avoided(Path::kLongSortLaterRound));
  EXPECT_TRUE(GetParam().has_comparator() || trace_.avoided(Path::kLongSortSplitters));
  EXPECT_TRUE(GetParam().value_size() == 0 || trace_.took({Path::kDealMended}));
}

TEST_P(LongSegments, TakeTurnsInTheRing) {
  const Lengths lengths(on_simulator() ? 12 : 700, 21000);
  EXPECT_TRUE(sorts_right(GetParam(), long_input(GetParam(), lengths, Keys::kSmooth)));
  EXPECT_TRUE(trace_.took({Path::kLongSortRingWraps}));
}

TEST_P(LongSegments, OfRealKeysNeedOneRound) {
  for (const Keys kind : {Keys::kOneFrequent, Keys::kOutliers, Keys::kClustered, Keys::kDescending})
    EXPECT_TRUE(sorts_right(GetParam(), long_input(GetParam(), {60000}, kind))) << static_cast<int>(kind);
  EXPECT_TRUE(trace_.took({Path::kLongSortSplitters, Path::kLongSortEqualKeys, Path::kDealCrowd}));
  EXPECT_TRUE(trace_.avoided(Path::kLongSortLaterRound));
}

// Numbers up to 200 get a bucket each, but for the comparator. Spread apart, they are found among the splitters.
TEST_P(LongSegments, OfFewKeysAreOnlyGathered) {
  for (const std::uint64_t stride : {1, 100000}) {
    const Trace trace;
    Input input = long_input(GetParam(), {220000}, Keys::kEqual);
    Random random(5);
    for (std::int64_t i = 0; i < input.num_items; ++i)
      set_key(GetParam(), input, i, random() % (stride > 1 ? 60 : 200) * stride);
    set_key(GetParam(), input, 77, 20000000);
    EXPECT_TRUE(sorts_right(GetParam(), input)) << stride;
    EXPECT_TRUE(trace.took({Path::kLongSortOnlyGathered}));
    EXPECT_TRUE(
        trace.took({stride > 1 || GetParam().has_comparator() ? Path::kLongSortSplitters : Path::kLongSortDenseKeys}));
  }
}

TEST_P(LongSegments, ThatDefeatTheSampleGetAnother) {
  EXPECT_TRUE(sorts_right(GetParam(), defeating_the_sample(GetParam(), 40000)));
  EXPECT_TRUE(trace_.took({Path::kLongSortBucketTooLong, Path::kLongSortStalled}));
}

TEST_P(LongSegments, TooLongForTheRingTakeACoarseRound) {
  const std::int64_t length = GetParam().has_comparator() ? kLongestFine / 2 : kLongestFine + 1;
  EXPECT_TRUE(sorts_right(GetParam(), long_input(GetParam(), {5, length, 20000}, Keys::kOneFrequent)));
  EXPECT_TRUE(trace_.took({Path::kLongSortCoarse, Path::kLongSortLaterRound, Path::kLongSortEqualKeys}));
}

INSTANTIATE_TEST_SUITE_P(, LongSegments,
                         testing::Values(kKeysOnly, kPairs, kWideArgsort, kLessPairs, kNullablePairs,
                                         kLargestWithIndices),
                         testing::PrintToStringParamName());

using LongBareFloats = DeviceTest;

// A tile with no -0 and no NaN need not keep its order.
TEST_F(LongBareFloats, KeepTheOrderOfTheirZerosAndNans) {
  const Config config{.key = {SEGSORT_F16}, .nan_order = SEGSORT_NAN_FIRST};
  const Trace trace;
  Lengths lengths(segsort::TallyPolicy{}.most_scattered_segments, 0);
  lengths.push_back(kMostRankedItems + 1);
  Input input = long_input(config, lengths, Keys::kEqual);
  Random random(6);
  for (std::int64_t i = 0; i < input.num_items; ++i) set_key(config, input, i, i % 3 == 0 ? 0 : random() % 0x7c01);
  EXPECT_TRUE(sorts_right(config, input));
  EXPECT_TRUE(trace.avoided(Path::kDealMended));
  for (std::int64_t i = 0; i < 200; ++i) {
    set_key(config, input, 20000 + 7 * i, 0x8000);
    set_key(config, input, 90000 + 7 * i, 0x7c01 + i);
  }
  EXPECT_TRUE(sorts_right(config, input));
}

TEST_F(LongBareFloats, OfTwoBytesAreScatteredInOrder) {
  const Config config{.key = {SEGSORT_F16}, .nan_order = SEGSORT_NAN_FIRST};
  const Trace trace;
  Input input = make_input(config, {kMostRankedItems, 8192 + 8191}, Keys::kSmooth);
  EXPECT_TRUE(sorts_right(config, input));
  EXPECT_TRUE(trace.took({Path::kTallyScatter}));

  // Some tiles have twins, and the others have the other zero and the last key.
  for (std::int64_t i = 0; i < input.num_items; i += 50) set_key(config, input, i, i % 100 == 0 ? 0 : 0x7c00);
  for (std::int64_t i = 20000; i < 21000; i += 7) set_key(config, input, i, i % 2 == 0 ? 0x8000 : 0x7c01 + i % 100);
  EXPECT_TRUE(sorts_right(config, input));
}

using CoarseBuckets = DeviceTest;

TEST_F(CoarseBuckets, TooLongForTheRingAreJoined) {
  const Trace trace;
  EXPECT_TRUE(sorts_right(kKeysOnly, defeating_the_sample(kKeysOnly, kLongestFine + 5000)));
  EXPECT_TRUE(trace.took({Path::kLongSortJoined, Path::kLongSortStalled}));
}

TEST_F(CoarseBuckets, WithNoWantedRankAreLeft) {
  const Trace trace;
  Input input = long_input(kQuantiles, {kLongestFine + 1}, Keys::kSmooth);
  input.k = 3;
  input.fractions = {0.5, 0, 0.97};
  EXPECT_TRUE(sorts_right(kQuantiles, input));
  EXPECT_TRUE(trace.took({Path::kLongSortCoarse, Path::kLongSortUnwanted}));
}

// Sorted keys leave most strips empty, and the others as long as a tile.
TEST_F(CoarseBuckets, OfSortedKeysAreGathered) {
  EXPECT_TRUE(sorts_right(kKeysOnly, long_input(kKeysOnly, {kLongestFine + 1}, Keys::kAscending)));
}

}  // namespace
}  // namespace test
