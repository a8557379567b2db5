// Prints what a bug report needs, and then tries the library on the current GPU.
#include <fmt/format.h>

#include <array>
#include <iostream>

#include "backend/backend.h"
#include "backend/cuda/driver.h"
#include "check/trials.h"
#include "commands.h"
#include "os/os.h"

namespace segsort::command {
namespace {

using backend::driver;

constexpr int kBenchmarkItems = 1 << 24;

std::string gpu_description() {
  const backend::StreamScope scope(nullptr);
  CUdevice device = 0;
  driver().cuCtxGetDevice(&device);
  std::array<char, 256> name{};
  driver().cuDeviceGetName(name.data(), static_cast<int>(name.size()) - 1, device);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver().cuDeviceGetAttribute(&value, which, device);
    return value;
  };
  std::size_t free = 0;
  std::size_t total = 0;
  driver().cuMemGetInfo(&free, &total);
  return fmt::format("{}, sm_{}, {} multiprocessors with {} KiB of shared memory, {} of {} MiB free", name.data(),
                     backend::device_arch(), attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                     attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) >> 10, free >> 20,
                     total >> 20);
}

// With operators, so that nvJitLink is among them.
std::string compilers_description(Arch arch) {
  const Code code{SEGSORT_CODE_CPP, std::string(kTrialComparator), 0};
  return backend::choose_compilers({&code, 1}, {&arch, 1}, backend::RunsOn::kThisMachine)->description();
}

// What is missing belongs in the report too.
template <class Describe>
bool report(std::string_view subject, Describe describe) try {
  fmt::print("{}: {}\n", subject, describe());
  return true;
} catch (const std::runtime_error& error) {
  fmt::print("{}: {}\n", subject, error.what());
  return false;
}

}  // namespace

void check() {
  fmt::print("segsort: " SEGSORT_VERSION_STRING ", built for " SEGSORT_PLATFORM "\n");
  for (const char* variable : {"SEGSORT_CUDA_PATH", "SEGSORT_CACHE_DIR", "SEGSORT_CACHE_MAX_BYTES", "SEGSORT_DUMP_DIR",
                               "CUDA_HOME", "CUDA_PATH", "CUDA_VISIBLE_DEVICES"}) {
    if (const auto value = os::environment(variable)) fmt::print("{}: {}\n", variable, *value);
  }
  const auto version = backend::driver_version();
  fmt::print("driver: {}\n", version ? "for CUDA " + version->text() : "none");
  const bool has_gpu = report("GPU", gpu_description);
  report("compilers", [&] { return compilers_description(has_gpu ? backend::device_arch() : kOldestArch); });
  if (!has_gpu) throw std::runtime_error("there is no GPU to check");

  std::cout << "tests, each with a cold build:\n";
  if (const int failures = run_tests(std::cout); failures > 0)
    throw std::runtime_error(fmt::format("{} of the tests failed", failures));
  std::cout << fmt::format("benchmark, on {} normal f32 keys:\n", kBenchmarkItems);
  run_benchmark(std::cout, kBenchmarkItems);
}

}  // namespace segsort::command
