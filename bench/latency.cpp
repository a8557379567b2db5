// Times what the host waits for: builds, loads and dispatches. Prints CSV.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <segsort/segsort.hpp>

#include "shapes.h"
#include "sorter.h"

namespace bench {
namespace {

// `between` runs before each run, untimed.
double median_host_milliseconds(
    int runs, const std::function<void()>& work, const std::function<void()>& between = [] {}) {
  std::vector<double> times(runs);
  for (double& time : times) {
    between();
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void measure(const ItemTypes& types, const std::filesystem::path& cache) {
  const auto build = [&] { const Sorter sorter(types); };
  const double cold = median_host_milliseconds(3, build, [&] { remove_all(cache); });
  const double cached = median_host_milliseconds(21, build);

  const Sorter sorter(types);
  const std::vector<unsigned char> blob = segsort::Handle(desc_for(types)).serialize();
  const double load =
      median_host_milliseconds(21, [&] { segsort::Handle::deserialize(blob.data(), blob.size()).load(); });

  const std::vector<std::int32_t> offsets = make_offsets("64", 64000);
  const Workload workload(types, offsets, Distribution::kRandom);
  const Items output(types, workload.items);
  const double dispatch =
      median_host_milliseconds(1001, sorter.prepare(workload, output), [] { check_cuda(cudaDeviceSynchronize()); });
  fmt::print("{},{:.0f},{:.2f},{:.2f},{},{:.1f}\n", types.name, cold, cached, load, blob.size(), 1000 * dispatch);
}

}  // namespace
}  // namespace bench

int main() try {
  std::string folder = std::filesystem::temp_directory_path() / "segsort-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot create " + folder);
  setenv("SEGSORT_CACHE_DIR", folder.c_str(), 1);
  bench::check_cuda(cudaFree(nullptr));
  fmt::print("types,cold_build_ms,cached_build_ms,deserialize_and_load_ms,blob_bytes,dispatch_us\n");
  for (std::size_t i = 0; i < bench::kMainItemTypes; ++i) bench::measure(bench::kItemTypes.at(i), folder);
  std::filesystem::remove_all(folder);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "segsort_latency: %s\n", error.what());
  return EXIT_FAILURE;
}
