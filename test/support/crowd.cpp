#include "support/crowd.h"

#include <latch>
#include <thread>

#include "support/dispatch.h"

namespace test {
namespace {

constexpr int kDispatchers = 16;
constexpr int kBuilders = 4;

void dispatch_and_check(const segsort_handle* handle, int thread, void* stream, std::latch* start) {
  for (int round = 0; round < (on_simulator() ? 2 : 20); ++round) {
    const std::int64_t longest = (thread + round) % 4 == 0 ? 9000 + thread : 300 + 40 * thread;
    const Input input = make_input(kCrowdConfig, {thread, longest, 100 + round}, Keys::kSmooth, 100 * thread + round);
    const Dispatch dispatch(kCrowdConfig, input, handle);
    if (start != nullptr && round == 0) start->arrive_and_wait();
    EXPECT_EQ(dispatch.run(stream), SEGSORT_OK) << segsort_last_error();
    EXPECT_TRUE(matches_reference(kCrowdConfig, input, dispatch.output())) << "thread " << thread;
  }
}

void build_and_use(const segsort_handle* shared, int thread, void* stream) {
  const Handle own = build(kCrowdConfig.desc());
  EXPECT_TRUE(blob_of(own.get()) == blob_of(shared));
  dispatch_and_check(from_blob(blob_of(own.get())).get(), thread, stream, nullptr);
  EXPECT_TRUE(fails_with(segsort_load(nullptr, stream), SEGSORT_ERROR_INVALID_ARGUMENT, "handle"));
}

}  // namespace

void run_crowd(const segsort_handle* shared, const WithStream& with_stream) {
  std::latch start(kDispatchers);
  std::vector<std::jthread> threads;
  threads.reserve(kDispatchers + kBuilders);
  for (int thread = 0; thread < kDispatchers + kBuilders; ++thread) {
    threads.emplace_back(with_stream, thread, [&, thread](void* stream) {
      thread < kDispatchers ? dispatch_and_check(shared, thread, stream, &start)
                            : build_and_use(shared, thread, stream);
    });
  }
}

}  // namespace test
