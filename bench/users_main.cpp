// Times the sorts that users of other libraries run, and those of graphs' adjacency lists. Prints CSV.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <random>

#include "common/graph.h"
#include "measure.h"
#include "shapes.h"

namespace bench {
namespace {

bool measure_rows(std::string_view user, std::string_view types, const std::vector<std::pair<int, int>>& sizes) {
  const Sorter sorter(types_named(types));
  bool all_right = true;
  for (const auto& [rows, length] : sizes) {
    const std::vector<std::int32_t> offsets = make_offsets(std::to_string(length), rows * length);
    const Workload workload(types_named(types), offsets, Distribution::kRandom);
    all_right = measure(fmt::format("{} {}x{}", user, rows, length), "random", workload, {sorter}, false) && all_right;
  }
  return all_right;
}

bool measure_ranking_groups() {
  const ItemTypes& types = types_named("f32+index32");
  const std::vector<std::int32_t> offsets = make_offsets("241-480", 3'600'000);
  return measure("XGBoost", "random", Workload(types, offsets, Distribution::kRandom), {Sorter(types)}, false);
}

bool measure_splats() {
  constexpr BitRange kTileAndDepth{0, 45};
  const ItemTypes& types = types_named("i64+i32");
  const std::vector<std::int32_t> offsets = make_offsets("4000000", 8 * 4'000'000);
  Workload workload(types, offsets, Distribution::kRandom);
  workload.end_bit = kTileAndDepth.end;
  return measure("gsplat", "random", workload, {Sorter(types, Variant::kBits, kTileAndDepth)}, false);
}

bool measure_list_column() {
  std::mt19937 random(1);
  std::vector<std::int32_t> offsets{0};
  while (offsets.size() <= 1'000'000) offsets.push_back(offsets.back() + static_cast<std::int32_t>(random() % 101));
  const ItemTypes& types = types_named("f64");
  Workload workload(types, offsets, Distribution::kRandom);
  workload.has_nans = true;
  workload.make_a_tenth_null();
  return measure("Spark", "with NaNs", workload, {Sorter(types, Variant::kNulls)}, false);
}

// Takes the graph.
bool measure_graph(std::string name, graph taken) {
  const std::unique_ptr<graph, decltype(&graph_free)> lists(&taken, graph_free);
  const std::vector<std::int32_t> offsets(lists->offsets, lists->offsets + lists->num_vertices + 1);
  const ItemTypes& types = types_named("u32");
  Workload workload(types, offsets, Distribution::kEqual);
  workload.input.keys = Buffer(workload.input.keys.size(), lists->neighbours);
  for (std::size_t at = name.find('"'); at != std::string::npos; at = name.find('"', at + 2)) name.insert(at, "\"");
  return measure(fmt::format("\"{}\"", name), "neighbours", workload, {Sorter(types)}, false);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  std::vector<std::string> edge_lists;
  CLI::App app("Times users' workloads beside a device copy and CUB, checks each result, and prints CSV");
  app.add_option("edge-lists", edge_lists, "Further graphs, as lines of two vertex ids")->check(CLI::ExistingFile);
  CLI11_PARSE(app, argc, argv);

  using namespace bench;
  print_header();
  std::vector<bool> right{
      measure_rows("llama.cpp", "f32+index32", {{512, 2048}, {512, 16384}, {512, 65536}, {1, 200000}, {16, 200000}}),
      measure_rows("PyTorch", "f32+index64", {{1, 120000}, {16, 120000}, {256, 120000}}),
      measure_rows("CuPy", "f32", {{1300000, 201}}),
      measure_ranking_groups(),
      measure_splats(),
      measure_list_column(),
      measure_graph("power-law graph", graph_generate(22, 1 << 25))};
  for (const std::string& path : edge_lists)
    right.push_back(measure_graph(std::filesystem::path(path).filename(), graph_read(path.c_str())));
  return std::ranges::count(right, false) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "segsort_users: %s\n", error.what());
  return EXIT_FAILURE;
}
