// A stand-in for the driver, NVRTC and nvJitLink that does no work. It lets the real CUDA back end run anywhere, at
// once, and makes any of its calls fail.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace fake_cuda {

struct State {
  std::atomic<long> calls_until_failure = -1;  // the call that finds 0 fails
  std::atomic<int> live_objects = 0;           // programs, links, libraries and pushed contexts
  std::atomic<int> compiles = 0;
  std::atomic<int> launches = 0;
  std::atomic<int> dependent_launches = 0;
  std::atomic<int> device_arch = 90;
  std::atomic<int> driver_version = 13000;
  std::atomic<std::uint64_t> context_id = 1;
  std::atomic<void (*)()> during_compile = nullptr;
  std::string_view output = "output";  // of both compilers
};

State& state();

}  // namespace fake_cuda
