// Times segsort beside a device copy and the fastest CUB call, checks it against CUB, and prints CSV.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <future>

#include "cub_sorts.h"
#include "shapes.h"
#include "sorter.h"

namespace bench {
namespace {

struct Options {
  std::vector<std::string> shapes{"u8",     "u32",     "f32",     "u128",     "u512", "f1024", "u2048", "u8192",
                                  "u32768", "f131072", "u262144", "u4194304", "one",  "power", "giant"};
  std::vector<std::string> types;
  std::vector<std::string> keys{"random", "low-entropy", "few", "clustered"};
  std::int32_t items = 1 << 26;
  bool quick = false;
};

double time_copy(const Items& from, const Items& to) {
  return median_milliseconds([&] {
    check_cuda(cudaMemcpyAsync(to.keys.data(), from.keys.data(), from.keys.size(), cudaMemcpyDeviceToDevice));
    check_cuda(cudaMemcpyAsync(to.values.data(), from.values.data(), from.values.size(), cudaMemcpyDeviceToDevice));
  });
}

// Prints the cell's times, and returns whether every CUB call gave segsort's result.
bool measure(const Sorter& sorter, const Workload& workload, bool quick) {
  const Items ours(workload.types, workload.items);
  const Items theirs(workload.types, workload.items);
  const double copy = time_copy(workload.input, theirs);
  ours.spoil();
  const double segsort = median_milliseconds(sorter.prepare(workload, ours));

  std::vector<CubCall> calls = cub_calls_for(workload);
  if (quick) calls.resize(1);
  std::pair fastest{std::numeric_limits<double>::infinity(), calls.front()};
  bool agree = true;
  for (const CubCall call : calls) {
    theirs.spoil();
    fastest = std::min(fastest, {median_milliseconds(prepare_cub(call, workload, theirs)), call});
    agree = agree && ours == theirs;
  }
  fmt::print("{},{},{:.4f},{:.4f},{:.4f},{},{}\n", workload.items, workload.segments, segsort, copy, fastest.first,
             kCubCallNames.at(static_cast<std::size_t>(fastest.second)), agree ? "ok" : "WRONG");
  std::fflush(stdout);
  return agree;
}

bool run(const Options& options) {
  std::vector<std::pair<ItemTypes, std::shared_future<Sorter>>> sorters;
  for (const std::string& name : options.types) {
    const ItemTypes& types = *std::ranges::find(kItemTypes, name, &ItemTypes::name);
    sorters.emplace_back(types, std::async(std::launch::async, [&types] { return Sorter(types); }));
  }
  for (const auto& entry : sorters) entry.second.get();

  bool all_right = true;
  fmt::print("shape,types,keys,items,segments,segsort_ms,copy_ms,cub_ms,cub_call,check\n");
  for (const std::string& shape : options.shapes) {
    const std::vector<std::int32_t> offsets = make_offsets(shape, options.items);
    for (const auto& [types, sorter] : sorters) {
      for (const std::string& keys : options.keys) {
        const auto distribution =
            static_cast<Distribution>(std::ranges::find(kDistributionNames, keys) - kDistributionNames.begin());
        fmt::print("{},{},{},", shape, types.name, keys);
        all_right = measure(sorter.get(), Workload(types, offsets, distribution), options.quick) && all_right;
      }
    }
  }
  return all_right;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::Options options;
  for (const bench::ItemTypes& types : bench::kItemTypes) options.types.emplace_back(types.name);
  const std::vector<std::string> all_types = options.types;
  const std::vector<std::string> all_keys(bench::kDistributionNames.begin(), bench::kDistributionNames.end());

  CLI::App app("Times segsort beside a device copy and CUB, checks each result, and prints CSV");
  app.option_defaults()->delimiter(',')->always_capture_default();
  app.add_option("--shapes", options.shapes, "uLENGTH, fLENGTH, power, giant or one");
  app.add_option("--types", options.types, "Key and value types")->check(CLI::IsMember(all_types));
  app.add_option("--keys", options.keys, "Distributions of the keys")->check(CLI::IsMember(all_keys));
  app.add_option("--items", options.items, "Items in all")->check(CLI::PositiveNumber);
  app.add_flag("--quick", options.quick, "Run only the CUB call that is likeliest to be the fastest");
  CLI11_PARSE(app, argc, argv);
  return bench::run(options) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "segsort_bench: %s\n", error.what());
  return EXIT_FAILURE;
}
