// Streams, graphs and threads with no context.
#include <thread>

#include "gpu/stream.h"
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

TEST_F(Streams, AGraphKeepsTheStateThatItWasCapturedWith) {
  const Config config{
      .key = {SEGSORT_I32}, .value = {SEGSORT_I64}, .ordering = &kProjectQuotient, .value_reader = &kRead8};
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
