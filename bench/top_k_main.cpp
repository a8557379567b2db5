// Times top-k beside a plain read and a device copy of the keys, checks it against CUB's sort, and prints CSV.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cub_sorts.h"
#include "shapes.h"
#include "top_k.h"

namespace bench {
namespace {

struct Case {
  std::string shape;
  std::int32_t items;
  std::vector<int> ks;
};

std::vector<Case> all_cases() {
  constexpr std::int32_t kItems = 1 << 26;
  constexpr std::int32_t kVocabulary = 128000;
  return {{"32", kItems, {1, 8, 32}},
          {"1024", kItems, {1, 8, 32, 256}},
          {"131072", kItems, {1, 8, 32, 256, 2048}},
          {"power", kItems, {1, 8, 32, 256, 2048}},
          {"one", kItems, {1, 32, 2048}},
          {"128000", kVocabulary, {50}},
          {"128000", 16 * kVocabulary, {50}},
          {"128000", 256 * kVocabulary, {50}}};
}

bool measure(const TopK& top_k, const Case& work, const std::string& keys) {
  const ItemTypes& types = types_named("f32+u32");
  const std::vector<std::int32_t> offsets = make_offsets(work.shape, work.items);
  const Workload workload(types, offsets, named<Distribution>(kDistributionNames, keys));
  const Items sorted(types, workload.items);
  const double read = median_milliseconds([&] { read_all(workload.input.keys); });
  const double copy = median_milliseconds([&] { sorted.keys.copy_from(workload.input.keys); });
  prepare_cub(cub_calls_for(workload).front(), workload, sorted)();

  bool all_right = true;
  for (const int k : work.ks) {
    const Items result(TopK::kResultTypes, std::size_t{1} * workload.segments * k);
    result.spoil();
    const double time = median_milliseconds(top_k.prepare(workload, k, result));
    const bool right = is_top_k(result, k, workload, sorted);
    fmt::print("{},{},{},{},{},{:.4f},{:.4f},{:.4f},{}\n", work.shape, keys, k, workload.items, workload.segments, time,
               read, copy, right ? "ok" : "WRONG");
    all_right = all_right && right;
  }
  return all_right;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  std::vector<std::string> keys{"random", "sorted", "reversed", "equal"};
  CLI::App app("Times top-k of f32 keys with their indices, checks each result, and prints CSV");
  app.add_option("--keys", keys, "Distributions of the keys")
      ->delimiter(',')
      ->capture_default_str()
      ->check(
          CLI::IsMember(std::vector<std::string>(bench::kDistributionNames.begin(), bench::kDistributionNames.end())));
  CLI11_PARSE(app, argc, argv);

  const bench::TopK top_k;
  bool all_right = true;
  fmt::print("shape,keys,k,items,segments,segsort_ms,read_ms,copy_ms,check\n");
  for (const bench::Case& work : bench::all_cases()) {
    for (const std::string& distribution : keys) all_right = bench::measure(top_k, work, distribution) && all_right;
  }
  return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "segsort_top_k: %s\n", error.what());
  return EXIT_FAILURE;
}
