// Measures sorts of any shapes, types and keys.
#include <CLI/CLI.hpp>
#include <future>
#include <map>

#include "measure.h"
#include "shapes.h"

namespace bench {
namespace {

struct Options {
  std::vector<std::string> shapes{
      "5-8",           "17-32",           "32",        "65-128",     "129-256",     "257-512",
      "1024",          "1025-2048",       "4097-8192", "8705-16384", "16385-32768", "131072",
      "131073-262144", "2097153-4194304", "one",       "power",      "giant"};
  std::vector<std::string> types;
  std::vector<std::string> keys{"random", "low-entropy", "few", "clustered"};
  std::vector<std::string> variants{"plain"};
  std::vector<std::string> beside;
  std::int32_t items = 1 << 26;
  bool quick = false;
};

// For each type, by variant and then by library. All are built at once, and before anything is timed.
std::map<std::string, std::vector<Sorter>> build_sorters(const Options& options) {
  std::multimap<std::string, std::future<Sorter>> builds;
  std::vector<Library> libraries(1);
  for (const std::string& path : options.beside) libraries.emplace_back(path);
  for (const std::string& types : options.types) {
    for (const std::string& variant : options.variants) {
      if (variant == "bits" &&
          ((types != "u32" && types != "u64") || options.keys != std::vector<std::string>{"rounded"}))
        throw std::invalid_argument("the variant bits needs --types u32 or u64, and --keys rounded");
      for (const Library& library : libraries) {
        builds.emplace(types, std::async(std::launch::async, [&] {
                         return Sorter(types_named(types), named<Variant>(kVariantNames, variant), kRoundedBits,
                                       library);
                       }));
      }
    }
  }
  std::map<std::string, std::vector<Sorter>> sorters;
  for (auto& [types, build] : builds) sorters[types].push_back(build.get());
  return sorters;
}

// A sweep is each power of two up to 2^24, and one more than each.
std::vector<std::string> with_sweeps(const std::vector<std::string>& shapes) {
  std::vector<std::string> all;
  for (const std::string& shape : shapes) {
    all.push_back(shape == "sweep" ? "1" : shape);
    for (int length = 2; shape == "sweep" && length <= 1 << 24; length *= 2)
      all.insert(all.end(), {std::to_string(length), std::to_string(length + 1)});
  }
  return all;
}

bool measure_group(const Options& options, std::string_view shape, std::string_view keys, const Workload& workload,
                   const std::vector<Sorter>& group) {
  if (options.beside.empty()) return measure(shape, keys, workload, group, options.quick);
  const std::ptrdiff_t libraries = 1 + std::ssize(options.beside);
  bool all_right = true;
  for (auto first = group.begin(); first != group.end(); first += libraries)
    all_right = measure_beside(shape, keys, workload, {first, first + libraries}) && all_right;
  return all_right;
}

bool run(const Options& options) {
  const auto sorters = build_sorters(options);
  bool all_right = true;
  options.beside.empty() ? print_header() : print_header_beside(options.beside);
  for (const std::string& shape : with_sweeps(options.shapes)) {
    const std::vector<std::int32_t> offsets = make_offsets(shape, options.items);
    for (const std::string& types : options.types) {
      for (const std::string& keys : options.keys) {
        Workload workload(types_named(types), offsets, named<Distribution>(kDistributionNames, keys));
        for (const bool with_nulls : {false, true}) {
          std::vector<Sorter> group = sorters.at(types);
          std::erase_if(group, [&](const Sorter& one) { return (one.variant() == Variant::kNulls) != with_nulls; });
          if (group.empty()) continue;
          if (with_nulls) workload.make_a_tenth_null();
          all_right = measure_group(options, shape, keys, workload, group) && all_right;
        }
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
  options.types.resize(bench::kMainItemTypes);
  const std::vector<std::string> all_keys(bench::kDistributionNames.begin(), bench::kDistributionNames.end());
  const std::vector<std::string> all_variants(bench::kVariantNames.begin(), bench::kVariantNames.end());

  CLI::App app("Times segsort beside a device copy and CUB, checks each result, and prints CSV");
  app.option_defaults()->delimiter(',')->always_capture_default();
  app.add_option("--shapes", options.shapes, "LENGTH, LEAST-MOST, power, giant, one or sweep");
  app.add_option("--types", options.types, "Key and value types")->check(CLI::IsMember(all_types));
  app.add_option("--keys", options.keys, "Distributions of the keys")->check(CLI::IsMember(all_keys));
  app.add_option("--variants", options.variants, "Operators, a bit range or nulls")->check(CLI::IsMember(all_variants));
  app.add_option("--items", options.items, "Items in all")->check(CLI::PositiveNumber);
  app.add_option("--beside", options.beside, "Other builds of the library, to time in place of the copy and CUB")
      ->check(CLI::ExistingFile);
  app.add_flag("--quick", options.quick, "Run only the CUB call that is likeliest to be the fastest");
  CLI11_PARSE(app, argc, argv);
  return bench::run(options) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "segsort_bench: %s\n", error.what());
  return EXIT_FAILURE;
}
