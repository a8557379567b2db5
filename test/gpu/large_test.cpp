// Sizes that only a GPU sorts in a test's time.
#include <numeric>

#include "cub_sorts.h"
#include "gpu/stream.h"
#include "gpu/top_k.h"
#include "shapes.h"
#include "sorter.h"
#include "support/dispatch.h"
#include "support/limits.h"

namespace test {
namespace {

class LargeAgainstCub : public DeviceTest, public testing::WithParamInterface<std::size_t> {};

TEST_P(LargeAgainstCub, EveryDistribution) {
  const bench::ItemTypes& types = bench::kItemTypes.at(GetParam());
  const bench::Sorter sorter(types);
  for (const char* shape : {"33-64", "501-1000", "2500-8000", "32768", "power", "one"}) {
    const std::vector<std::int32_t> offsets = bench::make_offsets(shape, 1 << 24);
    const bench::Items ours(types, offsets.back());
    const bench::Items theirs(types, offsets.back());
    for (std::size_t keys = 0; keys < bench::kDistributionNames.size(); ++keys) {
      const bench::Workload workload(types, offsets, static_cast<bench::Distribution>(keys));
      ours.spoil();
      sorter.prepare(workload, ours)();
      bench::prepare_cub(bench::cub_calls_for(workload).front(), workload, theirs)();
      EXPECT_TRUE(ours == theirs) << shape << ", " << bench::kDistributionNames.at(keys);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, LargeAgainstCub, testing::Range<std::size_t>(0, bench::kItemTypes.size()));

using Large = DeviceTest;

TEST_F(Large, TopKIsTheStartOfCubsSegmentedRadixSort) {
  const bench::ItemTypes& types = bench::types_named("f32+u32");
  const bench::TopK top_k;
  for (const char* shape : {"1501-3000", "150001-300000", "8000000"}) {
    const std::vector<std::int32_t> offsets = bench::make_offsets(shape, 1 << 24);
    const bench::Items sorted(types, offsets.back());
    for (std::size_t keys = 0; keys < bench::kDistributionNames.size(); ++keys) {
      const bench::Workload workload(types, offsets, static_cast<bench::Distribution>(keys));
      bench::prepare_cub(bench::CubCall::kSegmentedRadixSort, workload, sorted)();
      for (const int k : {1, 50, 2048, 200000000 / workload.segments / 16}) {
        const bench::Items result(bench::TopK::kResultTypes, std::size_t{1} * workload.segments * k);
        result.spoil();
        top_k.prepare(workload, k, result)();
        EXPECT_TRUE(is_top_k(result, k, workload, sorted))
            << shape << ", " << bench::kDistributionNames.at(keys) << ", k = " << k;
      }
    }
  }
}

TEST_F(Large, RanksOfTheLongestSegmentForShortStretchesAndOfLongerOnes) {
  const Config config{
      .algorithm = SEGSORT_RANK, .key = {SEGSORT_I16}, .method = SEGSORT_RANK_DENSE, .result = SEGSORT_I32};
  const std::int64_t longest = kPolicy.place.longest(kPolicy.place.short_bits);
  const Lengths lengths{kLongestOnChip + 1, longest + 1, 20000, longest, longest + 2};
  EXPECT_TRUE(sorts_right(config, make_input(config, lengths, Keys::kRandomBits)));
}

TEST_F(Large, ExactScratchIsEnoughAndNoOtherMemoryIsTaken) {
  for (const Config& config : {kPairs, kLargestWithIndices}) {
    const Input input = make_input(config, Lengths(512, 32768), Keys::kSmooth);
    const Dispatch dispatch(config, input);
    const Stream stream;
    // An allocation would fail the capture.
    const Graph graph(stream, [&] { check(dispatch.run(stream.get())); });
    graph.launch();
    EXPECT_TRUE(matches_reference(config, input, dispatch.output()));
  }
}

// Keys i mod 251, in segments of one length but for the last.
class Huge : public DeviceTest {
 protected:
  static constexpr int kPeriod = 251;

  void make_keys(std::int64_t items) {
    keys_.resize(items);
    std::iota(keys_.begin(), keys_.begin() + kPeriod, 0);
    for (std::int64_t done = kPeriod; done < items; done *= 2)
      std::copy_n(keys_.begin(), std::min(done, items - done), keys_.begin() + done);
  }

  template <class Offset>
  Bytes sort_in_segments(const Config& config, std::int64_t length) {
    segsort_dispatch_args args;
    SEGSORT_INIT(args);
    args.num_items = std::ssize(keys_);
    args.num_segments = (args.num_items + length - 1) / length;
    std::vector<Offset> offsets(args.num_segments + 1);
    for (std::int64_t s = 0; s <= args.num_segments; ++s) offsets[s] = std::min(s * length, args.num_items);
    const bench::Buffer device_offsets(offsets.size() * sizeof(Offset), offsets.data());
    const DeviceBytes in(keys_);
    const DeviceBytes out(keys_.size());
    args.keys_in = in.data();
    args.keys_out = out.data();
    args.begin_offsets = device_offsets.data();
    args.end_offsets = device_offsets.data<Offset>() + 1;
    run(config, args);
    return out.download();
  }

  // Freeing the scratch waits for the dispatch.
  static void run(const Config& config, segsort_dispatch_args args) {
    check(segsort_scratch_size(handle_for(config), &args, &args.scratch_size));
    const DeviceBytes scratch(args.scratch_size);
    args.scratch = scratch.data();
    check(segsort_dispatch(handle_for(config), &args, nullptr));
  }

  // Each key must form one run, as long as its count in the segment.
  static bool is_sorted_segment(const Bytes& output, std::int64_t begin, std::int64_t end) {
    const auto count_below = [](std::int64_t limit, int key) { return (limit + kPeriod - 1 - key) / kPeriod; };
    const std::uint8_t* run = &output[begin];
    for (int key = 0; key < kPeriod; ++key) {
      const std::int64_t count = count_below(end, key) - count_below(begin, key);
      if (count > 0 && (*run != key || std::memcmp(run, run + 1, count - 1) != 0)) return false;
      run += count;
    }
    return true;
  }

  Bytes keys_;
};

TEST_F(Huge, MoreThanTwoToThe32Items) {
  const Config config{.key = {SEGSORT_U8}, .offset = SEGSORT_I64};
  const std::int64_t items = (std::int64_t{1} << 32) + 10;
  make_keys(items);
  EXPECT_TRUE(is_sorted_segment(sort_in_segments<std::int64_t>(config, items), 0, items));

  // The keys repeat, so all but the last segments must repeat the first kPeriod.
  constexpr std::int64_t kLength = 1000;
  const Bytes output = sort_in_segments<std::int64_t>(config, kLength);
  const std::int64_t last = items / kLength * kLength;
  for (std::int64_t s = 0; s < kPeriod; ++s) EXPECT_TRUE(is_sorted_segment(output, s * kLength, (s + 1) * kLength));
  EXPECT_TRUE(std::equal(output.begin() + kPeriod * kLength, output.begin() + last, output.begin()));
  EXPECT_TRUE(is_sorted_segment(output, last, items));
}

TEST_F(Huge, TheLargestOfARowLiePastTwoToThe32) {
  const Config config{.algorithm = SEGSORT_TOP_K,
                      .key = {SEGSORT_U8},
                      .value = {SEGSORT_I64},
                      .offset = SEGSORT_NONE,
                      .index = SEGSORT_INDEX_IN_SEGMENT,
                      .order = SEGSORT_DESCENDING,
                      .flags = SEGSORT_BUILD_NO_KEYS_OUT};
  constexpr std::int64_t kFar = std::int64_t{1} << 32;
  make_keys(kFar + 100000);
  keys_[kFar + 5] = keys_[kFar + 99999] = 254;
  keys_[kFar + 70000] = 255;
  const DeviceBytes keys(keys_);
  const DeviceBytes positions(4 * sizeof(std::int64_t));
  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_items = args.segment_length = std::ssize(keys_);
  args.num_segments = 1;
  args.k = 4;
  args.keys_in = keys.data();
  args.values_out = positions.data();
  run(config, args);
  EXPECT_EQ(elements_of<std::int64_t>(positions.download()),
            (Lengths{kFar + 70000, kFar + 5, kFar + 99999, kPeriod - 1}));
}

TEST_F(Huge, MoreThanTwoToThe31Segments) {
  make_keys((std::int64_t{1} << 31) + 10);
  EXPECT_TRUE(sort_in_segments<std::uint32_t>({.key = {SEGSORT_U8}, .offset = SEGSORT_U32}, 1) == keys_);
}

}  // namespace
}  // namespace test
