// One handle shared by many threads, from its first load on.
#include "support/crowd.h"
#include "support/dispatch.h"

namespace test {
namespace {

using Threads = DeviceTest;

TEST_F(Threads, ShareAHandleWhileOthersBuildTheirOwn) {
  void* const stream_per_thread = reinterpret_cast<void*>(2);  // cudaStreamPerThread
  const Handle unloaded = build(kCrowdConfig.desc());
  run_crowd(unloaded.get(), [&](int, const auto& work) { work(stream_per_thread); });
}

}  // namespace
}  // namespace test
