// segsort.hpp.
#include <segsort/segsort.hpp>

#include "common/device.h"
#include "support/dispatch.h"

namespace test {
namespace {

using segsort::type_of;

enum class Colour : std::int16_t {};

static_assert(type_of<void>().kind == SEGSORT_NONE && type_of<const bool>().kind == SEGSORT_BOOL);
static_assert(type_of<signed char>().kind == SEGSORT_I8 && type_of<Colour>().kind == SEGSORT_I16);
static_assert(type_of<long>().kind == SEGSORT_I64 && type_of<unsigned long long>().kind == SEGSORT_U64);
static_assert(type_of<__int128_t>().kind == SEGSORT_I128 && type_of<__uint128_t>().kind == SEGSORT_U128);
static_assert(type_of<__half>().kind == SEGSORT_F16 && type_of<__nv_bfloat16>().kind == SEGSORT_BF16);
static_assert(type_of<float>().kind == SEGSORT_F32 && type_of<double>().size == 0);
static_assert(type_of<std::pair<int, short>>().size == 8 && type_of<std::array<short, 3>>().alignment == 2);

using PairSorter = segsort::Sorter<float, unsigned, int>;
static_assert(std::is_nothrow_move_constructible_v<PairSorter> && !std::is_copy_constructible_v<PairSorter>);

using CppWrapper = DeviceTest;

template <class Work>
std::string failure_of(Work work, segsort_status status) {
  try {
    work();
  } catch (const segsort::Error& error) {
    EXPECT_EQ(error.status(), status);
    return error.what();
  }
  return "";
}

TEST_F(CppWrapper, BuildsWhatTheCApiBuilds) {
  const std::vector<unsigned char> blob = PairSorter().serialize();
  EXPECT_TRUE(std::string(blob.begin(), blob.end()) == blob_of(handle_for(kPairs)));
  const segsort::Sorter<long, long, long> argsort({.index = SEGSORT_INDEX_IN_SEGMENT, .order = SEGSORT_DESCENDING});
  EXPECT_EQ(argsort.describe(), segsort_describe(handle_for(kWideArgsort)));
}

TEST_F(CppWrapper, SortsRows) {
  const DeviceBytes memory(bytes_of<int>({3, -1, 2, 0}));
  auto* const keys = reinterpret_cast<int*>(memory.data());
  const segsort::Sorter<int> sorter;
  sorter.load();
  sorter.dispatch(sorter.args().keys(4, keys, keys).rows(2, 2));
  EXPECT_EQ(elements_of<int>(memory.download()), (std::vector{-1, 3, 0, 2}));
}

TEST_F(CppWrapper, TakesSizesAndIdsAndChecksThem) {
  const DeviceBytes memory(bytes_of<int>({4, 3, 2, 1, /*sizes:*/ 1, 3, /*ids:*/ 0, 0, 1, 0}));
  const DeviceBytes scratch(1 << 16);
  auto* const keys = reinterpret_cast<int*>(memory.data());
  const segsort::Sorter<int, void, int> sorter;
  auto args = sorter.args().keys(4, keys, keys).checked();
  args.scratch = scratch.data();
  args.scratch_size = 1 << 16;

  args.segment_ids(2, keys + 6);
  EXPECT_EQ(sorter.find_fault(args).item, 3);
  EXPECT_TRUE(failure_of([&] { sorter.dispatch(args); }, SEGSORT_ERROR_BAD_SEGMENTS).find("at item 3") !=
              std::string::npos);
  args.sizes(2, keys + 4);
  EXPECT_EQ(sorter.find_fault(args).faults, 0);
  sorter.dispatch(args);
  device_wait();
  EXPECT_EQ(elements_of<int>(memory.download()), (std::vector{4, 1, 2, 3, 1, 3, 0, 0, 1, 0}));
}

TEST_F(CppWrapper, SetsStridesLengthsAndTheFill) {
  using Args = segsort::Args<float, int>;
  const float fill = 0;
  const int lengths = 0;
  const Args args =
      Args().key_rows_apart(0).key_rows_apart(9).value_rows_apart(0).row_lengths(&lengths).fill_with(&fill);
  EXPECT_EQ(std::tuple(args.keys_stride, args.values_stride, args.flags), std::tuple(9, 0, SEGSORT_BROADCAST_VALUES));
  EXPECT_TRUE(args.lengths == &lengths && args.fill == &fill);

  const segsort_mask mask{};
  const Args masked = Args().first(3).masked_by(1, &mask);
  EXPECT_EQ(std::tuple(masked.k, masked.num_masks, masked.masks), std::tuple(3, 1, &mask));

  const Args more = Args().in_order(&lengths).at_device_fractions(1, &fill).weighted_by(&lengths);
  EXPECT_EQ(std::tuple(more.order.kind, more.device_fractions.kind, more.item_weights.kind),
            std::tuple(SEGSORT_I32, SEGSORT_F32, SEGSORT_I32));
}

TEST(CppWrapperArgs, AFillHasTheTypeOfInterpolatedResults) {
  using Args = segsort::Args<int>;
  const int key = 0;
  double result = 0;
  EXPECT_THROW(Args().fill_with(&key).results_to(&result), segsort::Error);
  EXPECT_THROW(Args().results_to(&result).fill_with(&key), segsort::Error);
  EXPECT_EQ(Args().results_to(&result).fill_results_with(&result).fill, &result);

  std::int64_t count = 0;
  EXPECT_EQ(Args().results_to(&count).fill_with(&key).fill, &key);
  segsort::Time time{};
  EXPECT_EQ(segsort::Args<segsort::Time>().results_to(&time).fill_with(&time).results, &time);
}

TEST_F(CppWrapper, FindsQuantilesAndSortsColumns) {
  const DeviceBytes keys(bytes_of<float>({4, 1, 2}));
  const DeviceBytes offsets(bytes_of<int>({0, 3}));
  const DeviceBytes found(sizeof(float));
  const segsort::Sorter<float, void, int> quantiles(kQuantiles.desc());
  const double fraction = 0.75;
  auto args = quantiles.args();
  args.keys(3, reinterpret_cast<float*>(keys.data()), nullptr).offsets(1, reinterpret_cast<int*>(offsets.data()));
  args.at_fractions(1, &fraction).results_to(reinterpret_cast<float*>(found.data()));
  const DeviceBytes scratch(args.scratch_size = quantiles.scratch_size(args));
  args.scratch = scratch.data();
  quantiles.dispatch(args);
  EXPECT_EQ(found.download(), bytes_of<float>({3}));

  const segsort_column columns[] = {segsort::column_of<std::int16_t>(SEGSORT_DESCENDING, SEGSORT_NULLS_LAST),
                                    segsort::column_of<float>()};
  const segsort::Sorter<void, std::uint16_t, int> sorter({.columns = columns, .num_columns = 2});
  EXPECT_EQ(sorter.describe(), segsort_describe(handle_for(kTwoColumns)));
  const segsort_column_args arrays[2]{};
  EXPECT_EQ(sorter.args().key_columns(3, arrays).columns, arrays);
}

TEST_F(CppWrapper, Samples) {
  using Sampler = segsort::Sorter<float, int>;
  const Sampler sampler(
      {.algorithm = SEGSORT_TOP_P, .flags = SEGSORT_BUILD_FOR_HOST, .index = SEGSORT_INDEX_IN_SEGMENT});
  float logits[] = {0, 3, 1, 2, 1, 1};
  const float uniform = 0.95F;
  const int ks[] = {0, 1};
  std::vector tokens{-1, -1};
  const segsort_sampling sampling{.uniform = segsort::for_all(&uniform), .k = segsort::for_each_segment(ks)};
  sampler.dispatch(
      Sampler::args().keys(6, logits, logits).values(nullptr, tokens.data()).rows(2, 3).sample_by(&sampling));
  EXPECT_EQ(tokens, (std::vector{2, 0}));
}

TEST_F(CppWrapper, ThrowsTheStatusAndTheMessage) {
  EXPECT_EQ(failure_of([] { PairSorter({.order = 7}); }, SEGSORT_ERROR_INVALID_ARGUMENT)
                .find("SEGSORT_ERROR_INVALID_ARGUMENT: order"),
            0);
  const std::string blob = blob_of(handle_for(kPairs));
  const auto sorter = PairSorter::deserialize(blob.data(), blob.size());
  EXPECT_NE(
      failure_of([&] { sorter.dispatch(sorter.args().keys(-1, nullptr, nullptr)); }, SEGSORT_ERROR_INVALID_ARGUMENT),
      "");
  EXPECT_NE(failure_of([&] { PairSorter::deserialize(blob.data(), 99); }, SEGSORT_ERROR_BAD_BLOB), "");
  const auto other_types = [&] { segsort::Sorter<float, unsigned>::deserialize(blob.data(), blob.size()); };
  EXPECT_NE(failure_of(other_types, SEGSORT_ERROR_INVALID_ARGUMENT).find("for other offsets"), std::string::npos);
}

}  // namespace
}  // namespace test
