// The command line of `segsort`.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "commands.h"
#include "os/os.h"
#include "spec/spec.h"

namespace segsort::command {
namespace {

template <class Names>
CLI::Validator one_of(const Names& names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

void add_build(CLI::App& app, BuildOptions& options) {
  CLI::App& command = *app.add_subcommand("build", "Compile a blob ahead of time; needs no GPU");
  command.footer(
      "TYPE is bool, i8 to i128, u8 to u128, f16, bf16, f32, f64 or bytes:SIZE:ALIGNMENT.\n"
      "COLUMN is TYPE[:descending][:nans_ORDER][:nulls_ORDER], such as f32:descending:nulls_last.\n"
      "OP is NAME[:by_value][:STATE_SIZE:STATE_ALIGNMENT].");
  command.add_option("-o,--output", options.output, "The blob to write")->required()->type_name("FILE");
  command.add_option("--arch", options.archs, "Compute capabilities, such as 80,90")->required()->delimiter(',');
  command.add_option("--algorithm", options.algorithm, "What the blob does")->check(one_of(kAlgorithmNames));
  CLI::App& keys = *command.add_option_group("Keys")->require_option(1);
  keys.add_option("--keys", options.keys, "The keys' type")->type_name("TYPE");
  keys.add_option("--column", options.columns, "Or each of several columns of keys")->type_name("COLUMN");
  command.add_option("--method", options.method, "Of select or rank, such as linear or dense");
  command.add_option("--result", options.result, "The type of ranks, counts or interpolated quantiles")
      ->type_name("TYPE");
  command.add_option("--values", options.values, "The values' type, if any")->type_name("TYPE");
  command.add_option("--offsets", options.offsets, "The offsets' type; without, segments have one length")
      ->type_name("TYPE");
  command.add_option("--lengths", options.lengths, "The type of each row's valid length, if any")->type_name("TYPE");
  command.add_option("--k-per-segment", options.k_per_segment, "Top-k: the type of each segment's k, if any")
      ->type_name("TYPE");
  command.add_option("--index", options.index, "Argsort: the values are positions")->check(one_of(kIndexNames));
  command.add_option("--order", options.order, "The direction")->check(CLI::IsMember({"ascending", "descending"}));
  command.add_option("--nan-order", options.nan_order, "Where NaNs go")->check(one_of(kNanOrderNames));
  command.add_option("--null-order", options.null_order, "Where nulls go")->check(one_of(kNullOrderNames));
  command.add_option("--bit-range", options.bit_range, "Order integers by bits BEGIN,END only")
      ->delimiter(',')
      ->expected(2);
  command.add_flag("--no-keys-out", options.no_keys_out, "Write only the values");
  command.add_flag("--by-position", options.by_position, "Top-k: write the items in input order");
  std::array<std::string, kFeatures.size()> features;
  std::ranges::transform(kFeatures, features.begin(), &Feature::name);
  command.add_option("--with", options.features, "Features of one algorithm")->delimiter(',')->check(one_of(features));
  command.add_option("--less", options.less, "A comparator")->type_name("OP");
  command.add_option("--project", options.project, "A projection")->type_name("OP");
  command.add_option("--projected", options.projected, "What the projection returns")->type_name("TYPE");
  command.add_option("--read-keys", options.read_keys, "A reader of keys")->type_name("OP");
  command.add_option("--read-values", options.read_values, "A reader of values")->type_name("OP");
  command.add_option("--read-offsets", options.read_offsets, "A reader of offsets")->type_name("OP");
  command.add_option("--read-lengths", options.read_lengths, "A reader of lengths")->type_name("OP");
  command.add_option("--read-k-per-segment", options.read_k, "A reader of each segment's k")->type_name("OP");
  command.add_option("--code", options.code, "The operators: LTO-IR or C++ source")->type_name("FILE");
  command.add_flag("--no-cache", options.no_cache, "Compile, with no shipped kernels and no disk cache");
  command.add_option("--cache-dir", options.cache_dir, "The cache's folder")->type_name("FOLDER");
  command.callback([&] { build(options); });
}

void add_inspect(CLI::App& app, std::string& path) {
  CLI::App& command = *app.add_subcommand("inspect", "Check a blob, and print what it is for as JSON");
  command.add_option("blob", path, "The blob")->required()->type_name("FILE");
  command.callback([&] { inspect(path); });
}

void add_cache(CLI::App& app, std::optional<std::string>& folder) {
  CLI::App& command = *app.add_subcommand("cache", "Look after the disk cache")->require_subcommand(1)->fallthrough();
  command.add_option("--cache-dir", folder, "The cache's folder")->type_name("FOLDER");
  command.add_subcommand("info", "Print its folder and size")->callback([&] { cache_info(folder); });
  command.add_subcommand("clear", "Remove its entries, and no other files")->callback([&] { cache_clear(folder); });
}

int run(int argc, char** argv) {
  CLI::App app("Builds and inspects segsort's blobs, looks after its cache, and checks a GPU", "segsort");
  app.set_version_flag("--version", "segsort " SEGSORT_VERSION_STRING);
  app.require_subcommand(1);
  app.allow_windows_style_options(false);  // a path may start with a slash

  BuildOptions options;
  std::string blob;
  std::optional<std::string> cache_folder;
  add_build(app, options);
  add_inspect(app, blob);
  add_cache(app, cache_folder);
  app.add_subcommand("check", "Test and time the first GPU, and print what a bug report needs")->callback(check);
  const std::vector<std::string> words = os::arguments(argc, argv);
  std::vector<const char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), &std::string::c_str);
  CLI11_PARSE(app, static_cast<int>(pointers.size()), pointers.data());
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace segsort::command

int main(int argc, char** argv) try {
  const int status = segsort::command::run(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "segsort: %s\n", error.what());
  return EXIT_FAILURE;
}
