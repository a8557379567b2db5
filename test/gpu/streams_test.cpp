// Streams, graphs and threads with no context.
#include <thread>

#include "gpu/stream.h"
#include "support/crowd.h"
#include "support/dispatch.h"

namespace test {
namespace {

using Streams = DeviceTest;

TEST_F(Streams, CaptureAnyNumberOfSegments) {
  for (const int count : {1, 500, 501, 100000}) {
    const Input input = make_input(kPairs, Lengths(count, 3), Keys::kSmooth);
    const Dispatch dispatch(kPairs, input);
    const Stream stream;
    const Graph graph(stream, [&] { check(dispatch.run(stream.get())); });
    for (int replay = 0; replay < 2; ++replay) {
      graph.launch();
      EXPECT_TRUE(matches_reference(kPairs, input, dispatch.output())) << count;
    }
  }
}

TEST_F(Streams, AGraphReplaysOnNewKeysAndOffsets) {
  const Handle unloaded = build(kPairs.desc());
  const Dispatch dispatch(kPairs, make_input(kPairs, {1, 99999}, Keys::kEqual), unloaded.get());
  const Stream stream;
  const Graph graph(stream, [&] { check(dispatch.run(stream.get())); });
  for (const Lengths& lengths : {Lengths{10, 99990}, Lengths{50000, 50000}, Lengths{99000, 1000}}) {
    const Input input = make_input(kPairs, lengths, Keys::kSmooth, lengths[0]);
    dispatch.replace(input);
    graph.launch();
    EXPECT_TRUE(matches_reference(kPairs, input, dispatch.output()));
  }
}

TEST_F(Streams, AGraphReplaysOnNewMasks) {
  Input input = make_input(kNullablePairs, {7, 700, 70000}, Keys::kSmooth);
  const auto mask = [&](double nulls) {
    Random random(1);
    return make_mask(input.num_items, nulls, 1, random);
  };
  input.masks = {mask(0)};
  const Dispatch dispatch(kNullablePairs, input);
  const Stream stream;
  const Graph graph(stream, [&] { check(dispatch.run(stream.get())); });
  for (const double nulls : {0.1, 0.9}) {
    input.masks = {mask(nulls)};
    dispatch.replace(input);
    graph.launch();
    EXPECT_TRUE(matches_reference(kNullablePairs, input, dispatch.output()));
  }
}

TEST_F(Streams, AnswersFromASortedCopyReplay) {
  for (const Config& config : {kQuantiles, kAverageRanks, kUniqueKeys, kTwoColumns}) {
    const Input input = make_input(config, {7, 700, 300000}, Keys::kLowEntropy);
    const Dispatch dispatch(config, input);
    const Stream stream;
    const Graph graph(stream, [&] { check(dispatch.run(stream.get())); });
    for (int replay = 0; replay < 2; ++replay) {
      graph.launch();
      EXPECT_TRUE(matches_reference(config, input, dispatch.output())) << config;
    }
  }
}

// The earlier work is a sort, which puts the k of each segment in ascending order.
TEST_F(Streams, EachSegmentsKMayComeFromEarlierWorkInTheGraph) {
  Input input = make_input(kLargestWithIndices, {7, 700, 70000, 3000}, Keys::kSmooth);
  input.k = 100;
  input.k_per_segment.assign(4, 0);
  Dispatch top_k(kLargestWithIndices, input);
  const Dispatch earlier(kKeysOnly, input_of(kKeysOnly, bytes_of<std::uint32_t>({90, 3, 200, 40})));
  top_k.args.k_per_segment = earlier.args.keys_out;
  const Stream stream;
  const Graph graph(stream, [&] {
    check(earlier.run(stream.get()));
    check(top_k.run(stream.get()));
  });
  graph.launch();
  input.k_per_segment = {3, 40, 90, 200};
  EXPECT_TRUE(matches_reference(kLargestWithIndices, input, top_k.output()));
}

TEST_F(Streams, AGraphKeepsTheStateThatItWasCapturedWith) {
  const Config& config = kCrowdConfig;
  const Input input = make_input(config, {10, 1000, 100000}, Keys::kSmooth);
  Dispatch dispatch(config, input);
  Bytes state(SEGSORT_MAX_STATE_SIZE);
  std::memcpy(state.data(), kProjectQuotient.state, state.size());
  dispatch.args.op_state = state.data();
  const Stream stream;
  const Graph graph(stream, [&] { check(dispatch.run(stream.get())); });
  std::ranges::fill(state, 0);
  graph.launch();
  EXPECT_TRUE(matches_reference(config, input, dispatch.output()));
}

TEST_F(Streams, DispatchesInARowShareScratch) {
  Input input = make_input(kPairs, {7, 700, 7000, 700000}, Keys::kFew);
  input.keys_in_place = input.values_in_place = true;
  const Dispatch dispatch(kPairs, input);
  const Stream stream;
  for (int run = 0; run < 20; ++run) check(dispatch.run(stream.get()));
  EXPECT_TRUE(matches_reference(kPairs, input, dispatch.output()));
}

TEST_F(Streams, AThreadWithNoContextUsesTheStreamsOrThePrimaryOne) {
  const Input input = make_input(kPairs, {7, 700, 70000}, Keys::kSmooth);
  const Stream stream;
  for (cudaStream_t target : {stream.get(), cudaStream_t{}, cudaStreamPerThread}) {
    const Dispatch dispatch(kPairs, input);
    bench::check_cuda(cudaDeviceSynchronize());
    std::thread([&] { EXPECT_EQ(dispatch.run(target), SEGSORT_OK) << segsort_last_error(); }).join();
    EXPECT_TRUE(matches_reference(kPairs, input, dispatch.output()));
  }
}

}  // namespace
}  // namespace test
