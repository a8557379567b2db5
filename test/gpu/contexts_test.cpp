// One handle in several contexts, which come and go.
#include <cudaTypedefs.h>

#include "gpu/stream.h"
#include "support/crowd.h"
#include "support/dispatch.h"

namespace test {
namespace {

// Through the runtime, so that the tests start where there is no driver.
template <class Pointer, class... Args>
void call_driver(const char* name, unsigned version, Args... args) {
  void* function = nullptr;
  ASSERT_EQ(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault), cudaSuccess) << name;
  EXPECT_EQ(reinterpret_cast<Pointer>(function)(args...), CUDA_SUCCESS) << name;
}

class Context {
 public:
  Context() { call_driver<PFN_cuCtxCreate_v12050>("cuCtxCreate", 12050, &context_, nullptr, 0U, 0); }
  ~Context() {
    make_current(nullptr);
    call_driver<PFN_cuCtxDestroy_v4000>("cuCtxDestroy", 4000, context_);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  void enter() const { make_current(context_); }

  [[nodiscard]] bool is_current() const {
    CUcontext current = nullptr;
    call_driver<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent", 4000, &current);
    return current == context_;
  }

 private:
  static void make_current(CUcontext context) {
    call_driver<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent", 4000, context);
  }

  CUcontext context_ = nullptr;
};

using Contexts = DeviceTest;

TEST_F(Contexts, ThreadsShareAHandleAcrossTwoAndOneIsMadeAnew) {
  const Context lasting;
  auto passing = std::make_unique<Context>();
  const Handle shared = build(kCrowdConfig.desc());
  for (int round = 0; round < 2; ++round) {
    run_crowd(shared.get(), [&](int thread, const auto& work) {
      (thread % 2 == 0 ? lasting : *passing).enter();
      work(Stream().get());
    });
    passing.reset();
    passing = std::make_unique<Context>();
  }
}

TEST_F(Contexts, WorkRunsInTheStreamsContextAndTheThreadKeepsItsOwn) {
  const Context other;
  const Context streams;
  const Input input = make_input(kPairs, {2, 2000, 20000}, Keys::kSmooth);
  const Dispatch dispatch(kPairs, input);
  const Stream stream;
  other.enter();
  check(dispatch.run(stream.get()));
  EXPECT_TRUE(other.is_current());
  streams.enter();
  EXPECT_TRUE(matches_reference(kPairs, input, dispatch.output()));
}

}  // namespace
}  // namespace test
