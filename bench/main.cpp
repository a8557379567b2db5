// Times segsort beside a device copy and the fastest CUB call, checks it against CUB, and prints CSV.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <future>
#include <map>
#include <span>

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
  std::vector<std::string> variants{"plain"};
  std::int32_t items = 1 << 26;
  bool quick = false;
};

double time_copy(const Items& from, const Items& to) {
  return median_milliseconds([&] {
    to.keys.copy_from(from.keys);
    to.values.copy_from(from.values);
  });
}

struct Contender {
  std::string variant;
  std::shared_future<Sorter> sorter;
};

// The fastest of the calls, which all leave their result in `output`. It must be the same each time.
std::pair<double, CubCall> time_cub(const std::vector<CubCall>& calls, const Workload& workload, const Items& output) {
  std::pair fastest{median_milliseconds(prepare_cub(calls.front(), workload, output)), calls.front()};
  for (const CubCall call : std::span(calls).subspan(1)) {
    const Items other(workload.types, workload.items);
    other.spoil();
    fastest = std::min(fastest, {median_milliseconds(prepare_cub(call, workload, other)), call});
    if (other != output) throw std::runtime_error("CUB's calls disagree");
  }
  return fastest;
}

// Prints a row for each contender, and returns whether all gave CUB's result.
bool measure(const std::string& cell, const Workload& workload, const std::vector<Contender>& contenders, bool quick) {
  const Items ours(workload.types, workload.items);
  const Items theirs(workload.types, workload.items);
  const double copy = time_copy(workload.input, ours);
  std::vector<CubCall> calls = cub_calls_for(workload);
  if (quick) calls.resize(1);
  const auto fastest = time_cub(calls, workload, theirs);

  bool all_right = true;
  for (const Contender& contender : contenders) {
    const bool has_own_peer = contender.variant == "less" && workload.segments == 1;
    const auto [cub, call] = has_own_peer ? time_cub({CubCall::kMergeSort}, workload, ours) : fastest;
    ours.spoil();
    const double segsort = median_milliseconds(contender.sorter.get().prepare(workload, ours));
    const bool right = ours == theirs;
    fmt::print("{},{},{},{},{:.4f},{:.4f},{:.4f},{},{}\n", cell, contender.variant, workload.items, workload.segments,
               segsort, copy, cub, kCubCallNames.at(static_cast<std::size_t>(call)), right ? "ok" : "WRONG");
    std::fflush(stdout);
    all_right = all_right && right;
  }
  return all_right;
}

// All are built at once, and before anything is timed.
std::map<std::string, std::vector<Contender>> build_contenders(const Options& options) {
  std::map<std::string, std::vector<Contender>> by_types;
  for (const std::string& types : options.types) {
    for (const std::string& variant : options.variants) {
      if (variant == "bits" && (types[0] == 'f' || options.keys != std::vector<std::string>{"rounded"}))
        throw std::invalid_argument("the variant bits needs integer types and --keys rounded");
      by_types[types].push_back({variant, std::async(std::launch::async, [&] {
                                   return Sorter(types_named(types), named<Variant>(kVariantNames, variant));
                                 })});
    }
  }
  for (const auto& entry : by_types) {
    for (const Contender& contender : entry.second) contender.sorter.get();
  }
  return by_types;
}

bool run(const Options& options) {
  const auto contenders = build_contenders(options);
  bool all_right = true;
  fmt::print("shape,types,keys,variant,items,segments,segsort_ms,copy_ms,cub_ms,cub_call,check\n");
  for (const std::string& shape : options.shapes) {
    const std::vector<std::int32_t> offsets = make_offsets(shape, options.items);
    for (const std::string& types : options.types) {
      for (const std::string& keys : options.keys) {
        Workload workload(types_named(types), offsets, named<Distribution>(kDistributionNames, keys));
        for (const bool with_nulls : {false, true}) {
          std::vector<Contender> group = contenders.at(types);
          std::erase_if(group, [&](const Contender& one) { return (one.variant == "nulls") != with_nulls; });
          if (group.empty()) continue;
          if (with_nulls) workload.make_a_tenth_null();
          all_right = measure(fmt::format("{},{},{}", shape, types, keys), workload, group, options.quick) && all_right;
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
  const std::vector<std::string> all_keys(bench::kDistributionNames.begin(), bench::kDistributionNames.end());
  const std::vector<std::string> all_variants(bench::kVariantNames.begin(), bench::kVariantNames.end());

  CLI::App app("Times segsort beside a device copy and CUB, checks each result, and prints CSV");
  app.option_defaults()->delimiter(',')->always_capture_default();
  app.add_option("--shapes", options.shapes, "uLENGTH, fLENGTH, power, giant or one");
  app.add_option("--types", options.types, "Key and value types")->check(CLI::IsMember(all_types));
  app.add_option("--keys", options.keys, "Distributions of the keys")->check(CLI::IsMember(all_keys));
  app.add_option("--variants", options.variants, "Operators, a bit range or nulls")->check(CLI::IsMember(all_variants));
  app.add_option("--items", options.items, "Items in all")->check(CLI::PositiveNumber);
  app.add_flag("--quick", options.quick, "Run only the CUB call that is likeliest to be the fastest");
  CLI11_PARSE(app, argc, argv);
  return bench::run(options) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "segsort_bench: %s\n", error.what());
  return EXIT_FAILURE;
}
