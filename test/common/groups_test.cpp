// SEGSORT_GROUP, dispatches in its order, and the further forms of answers, on the device and on the host. The Python
// tests compare larger inputs with pandas and SciPy.
#include <cmath>
#include <numeric>
#include <span>

#include "support/arrays.h"
#include "support/trace.h"

namespace test {
namespace {

using Floats = std::vector<float>;
using Ints = std::vector<std::int32_t>;

constexpr float kNan = NAN;

class Groups : public DeviceTest, public testing::WithParamInterface<bool> {
 protected:
  Arrays arrays{GetParam()};

  // Two segments, and then one more item.
  segsort_dispatch_args of_keys(const Floats& keys) {
    return {.num_items = std::ssize(keys),
            .keys_in = arrays.add(keys),
            .num_segments = 2,
            .segments_as = SEGSORT_AS_OFFSETS,
            .bounds = arrays.add(Ints{0, 2, 5})};
  }
};

const Config kFewGroups{.algorithm = SEGSORT_GROUP,
                        .key = {SEGSORT_I64},
                        .value = {SEGSORT_I32},
                        .offset = SEGSORT_NONE,
                        .index = SEGSORT_INDEX_IN_SEGMENT,
                        .flags = SEGSORT_BUILD_FEW_GROUPS,
                        .result = SEGSORT_I32};

TEST_P(Groups, ComeTogetherInEachRow) {
  segsort_dispatch_args args{.num_items = 8,
                             .keys_in = arrays.add<std::int64_t>({2, -1, 0, 2, 1, 1, INT64_MIN, 0}),
                             .values_out = arrays.add(Ints(8)),
                             .num_segments = 2,
                             .segment_length = 4,
                             .k = 3,
                             .flags = SEGSORT_CHECK_FIRST | SEGSORT_GROUP_THE_REST,
                             .offsets_out = arrays.add(Ints(10))};
  check(arrays.dispatch(kFewGroups, args));
  EXPECT_EQ(arrays.elements<int>(args.values_out), (Ints{2, 0, 3, 1, 3, 0, 1, 2}));
  EXPECT_EQ(arrays.elements<int>(args.offsets_out), (Ints{0, 1, 1, 3, 4, 0, 1, 3, 3, 4}));

  args.k = 2;
  args.values_out = arrays.add(Ints(8, -7));
  EXPECT_TRUE(fails_with(arrays.dispatch(kFewGroups, args), SEGSORT_ERROR_BAD_SEGMENTS, "groups has 2 at item 0"));
  EXPECT_EQ(arrays.elements<int>(args.values_out), Ints(8, -7));
  args.flags = 0;
  args.faults = arrays.add<std::uint32_t>({0});
  check(arrays.dispatch(kFewGroups, args));
  EXPECT_EQ(arrays.elements<int>(args.faults), Ints{SEGSORT_FAULT_ID_OUT_OF_RANGE});
  args.k = SEGSORT_MAX_FEW_GROUPS + 1;
  EXPECT_TRUE(
      fails_with(arrays.dispatch(kFewGroups, args), SEGSORT_ERROR_UNSUPPORTED, "the limit for SEGSORT_BUILD_FEW"));
}

// The longer rows have so many chunks that their counts are summed in batches.
TEST_P(Groups, OfLongRowsAreCounted) {
  for (const auto& [length, groups] : {std::pair{20'000, 5}, {270'000, int{SEGSORT_MAX_FEW_GROUPS}}}) {
    Random random(length);
    std::vector<std::int64_t> ids(2 * static_cast<std::size_t>(length));
    for (std::int64_t& id : ids) id = static_cast<std::int64_t>(random() % (groups + 1)) - 1;
    segsort_dispatch_args args{.num_items = std::ssize(ids),
                               .keys_in = arrays.add(ids),
                               .values_out = arrays.add(Ints(ids.size())),
                               .num_segments = 2,
                               .segment_length = length,
                               .k = groups,
                               .flags = SEGSORT_CHECK_FIRST,
                               .offsets_out = arrays.add(Ints(2 * static_cast<std::size_t>(groups + 1)))};
    const Trace trace;
    check(arrays.dispatch(kFewGroups, args));
    EXPECT_TRUE(GetParam() || trace.took({Path::kTallyScatter}));

    Ints order(ids.size());
    Ints offsets;
    for (const int first : {0, length}) {
      const auto row = std::span(order).subspan(first, length);
      const auto group_of = [&](int position) { return static_cast<std::uint64_t>(ids[first + position]); };
      std::iota(row.begin(), row.end(), 0);
      std::ranges::stable_sort(row, {}, group_of);
      for (int group = 0; group <= groups; ++group)
        offsets.push_back(
            static_cast<int>(std::ranges::lower_bound(row, std::uint64_t(group), {}, group_of) - row.begin()));
    }
    EXPECT_EQ(arrays.elements<int>(args.values_out), order);
    EXPECT_EQ(arrays.elements<int>(args.offsets_out), offsets);

    ids[length + 9000] = groups;
    args.keys_in = arrays.add(ids);
    args.values_out = arrays.add(Ints(ids.size(), -7));
    EXPECT_TRUE(fails_with(arrays.dispatch(kFewGroups, args), SEGSORT_ERROR_BAD_SEGMENTS, "at item 9000 of row 1"));
    EXPECT_EQ(arrays.elements<int>(args.values_out), Ints(ids.size(), -7));
    args.flags = 0;
    args.faults = arrays.add<std::uint32_t>({0});
    check(arrays.dispatch(kFewGroups, args));
    EXPECT_EQ(arrays.elements<int>(args.faults), Ints{SEGSORT_FAULT_ID_OUT_OF_RANGE});
  }
}

TEST_P(Groups, HaveRanksAtTheirItemsPlaces) {
  segsort_dispatch_args args = of_keys({5, 9, 1, 7, 1, 3});
  args.order = {arrays.add<std::int64_t>({3, 5, 0, 2, 4, 1}), SEGSORT_I64};
  args.results = arrays.add(std::vector<double>(6, -7));
  check(arrays.dispatch(kAverageRanks, args));
  EXPECT_EQ(arrays.elements<double>(args.results), (std::vector<double>{3, 0, 1.5, 2, 1.5, 1}));
}

TEST_P(Groups, HaveRanksAtTheirPlacesInALongOrder) {
  constexpr int kItems = (1 << 21) + 5;
  Ints order(kItems);
  for (int i = 0; i < kItems; ++i) order[i] = static_cast<int>(std::int64_t{i} * 1009 % kItems);
  Floats keys(kItems);
  std::vector<double> ranks(kItems);
  for (int i = 0; i < 3000; ++i) {
    keys[order[i]] = static_cast<float>(i >> 1);
    ranks[order[i]] = (i - (i < 1000 ? 0 : 1000)) - i % 2 + 1.5;
  }
  const segsort_dispatch_args args{.num_items = kItems,
                                   .keys_in = arrays.add(keys),
                                   .num_segments = 2,
                                   .flags = SEGSORT_SOUND_ORDER,
                                   .results = arrays.add(std::vector<double>(kItems, -7)),
                                   .segments_as = SEGSORT_AS_SIZES,
                                   .bounds = arrays.add(Ints{1000, 2000}),
                                   .order = {arrays.add(order), SEGSORT_I32}};
  const Trace trace;
  check(arrays.dispatch(kAverageRanks, args));
  EXPECT_TRUE(arrays.elements<double>(args.results) == ranks);
  EXPECT_TRUE(GetParam() || trace.took({Path::kRanksByTheirOrder}));
}

TEST_P(Groups, NeedAnOrderThatIsAPermutation) {
  using Doubles = std::vector<double>;
  for (const int wrong : {-1, 6, 5}) {
    segsort_dispatch_args args = of_keys({5, 9, 1, 7, 1, 3});
    args.order = {arrays.add(Ints{3, 5, 0, 2, wrong, 1}), SEGSORT_I32};
    args.results = arrays.add(Doubles(6, -7));
    args.flags = SEGSORT_CHECK_FIRST;
    EXPECT_TRUE(
        fails_with(arrays.dispatch(kAverageRanks, args), SEGSORT_ERROR_BAD_SEGMENTS, "order is no permutation"));
    EXPECT_EQ(arrays.elements<double>(args.results), Doubles(6, -7));

    args.flags = 0;
    if (on_simulator()) {
      EXPECT_TRUE(fails_with(arrays.dispatch(kAverageRanks, args), SEGSORT_ERROR_BAD_SEGMENTS, "permutation"));
    }
    args.faults = arrays.add<std::uint32_t>({0});
    check(arrays.dispatch(kAverageRanks, args));
    EXPECT_EQ(arrays.elements<int>(args.faults), Ints{SEGSORT_FAULT_ORDER});
    EXPECT_EQ(arrays.elements<double>(args.results), (Doubles{0, 0, 0, 0, -7, 0}));
  }
}

TEST_P(Groups, HaveALongOrderCheckedInEachRow) {
  constexpr int kLength = 40000;
  Ints order(2 * kLength);
  for (int i = 0; i < 2 * kLength; ++i) order[i] = i * 7 % kLength;
  segsort_fault fault{};
  segsort_dispatch_args args{.num_items = 2 * kLength,
                             .num_segments = 2,
                             .flags = SEGSORT_CHECK_ONLY,
                             .segments_as = SEGSORT_AS_SIZES,
                             .bounds = arrays.add(Ints{5, kLength}),
                             .num_rows = 2,
                             .first_fault = &fault,
                             .order = {arrays.add(order), SEGSORT_I32}};
  check(arrays.dispatch(kAverageRanks, args));
  order.back() = kLength;
  args.order.data = arrays.add(order);
  EXPECT_TRUE(fails_with(arrays.dispatch(kAverageRanks, args), SEGSORT_ERROR_BAD_SEGMENTS, "item 39999 of row 1"));
  EXPECT_EQ(fault.item, 2 * kLength - 1);
  args.flags |= SEGSORT_SOUND_ORDER;
  check(arrays.dispatch(kAverageRanks, args));
}

TEST_P(Groups, HaveTheirBestPackedWithPositionsInTheInput) {
  const Config config{.algorithm = SEGSORT_TOP_K,
                      .key = {SEGSORT_F32},
                      .value = {SEGSORT_I64},
                      .index = SEGSORT_INDEX_IN_ARRAY,
                      .nan_order = SEGSORT_NAN_OMIT,
                      .result = SEGSORT_I32};
  segsort_dispatch_args args = of_keys({5, 9, 1, kNan, 4, 3});
  args.order = {arrays.add(Ints{3, 5, 0, 2, 4, 1}), SEGSORT_I32};
  args.k = 2;
  args.keys_out = arrays.add(Floats(4, -7));
  args.values_out = arrays.add(std::vector<std::int64_t>(4, -7));
  args.offsets_out = arrays.add(Ints(3));
  check(arrays.dispatch(config, args));
  EXPECT_EQ(arrays.elements<float>(args.keys_out), (Floats{3, 1, 4, -7}));
  EXPECT_EQ(arrays.elements<std::int64_t>(args.values_out), (std::vector<std::int64_t>{5, 2, 4, -7}));
  EXPECT_EQ(arrays.elements<int>(args.offsets_out), (Ints{0, 1, 3}));
}

TEST_P(Groups, HaveWeightedQuantilesAtFractionsOnTheDevice) {
  const Config config{.algorithm = SEGSORT_SELECT,
                      .key = {SEGSORT_F32},
                      .flags = SEGSORT_BUILD_WEIGHTED,
                      .method = SEGSORT_SELECT_INVERTED_CDF};
  segsort_dispatch_args args = of_keys({2, 1, 7, 5, 6, 0});
  args.k = 3;
  args.device_fractions = {arrays.add(Floats{0, 0.3F, 1}), SEGSORT_F32};
  args.item_weights = {arrays.add(Ints{1, 0, 7, 1, 2, -1}), SEGSORT_I32};
  args.keys_out = arrays.add(Floats(6));
  check(arrays.dispatch(config, args));
  EXPECT_EQ(arrays.elements<float>(args.keys_out), (Floats{2, 2, 2, 5, 6, 7}));
}

TEST_P(Groups, HaveAnInverseOfTheirUniqueKeys) {
  const Config config{
      .algorithm = SEGSORT_UNIQUE, .key = {SEGSORT_F32}, .flags = SEGSORT_BUILD_INVERSE, .result = SEGSORT_I32};
  segsort_dispatch_args args = of_keys({2, 1, 7, 2, 7, 0});
  args.keys_out = arrays.add(Floats(6));
  args.offsets_out = arrays.add(Ints(3));
  args.inverse = arrays.add(Ints(6, -7));
  check(arrays.dispatch(config, args));
  EXPECT_EQ(arrays.elements<int>(args.inverse), (Ints{1, 0, 3, 2, 3, -7}));
}

INSTANTIATE_TEST_SUITE_P(Answers, Groups, testing::Bool(),
                         [](const auto& test) { return test.param ? "host" : "device"; });

}  // namespace
}  // namespace test
