#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <sstream>

#include "commands.h"
#include "os/files.h"
#include "os/paths.h"
#include "spec/error.h"
#include "spec/spec.h"

namespace segsort::command {
namespace {

std::vector<std::string> split_at_colons(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text + ':');
  for (std::string part; std::getline(stream, part, ':');) parts.push_back(part);
  return parts;
}

std::uint32_t parse_size(const std::string& text, std::string_view flag) {
  std::uint32_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  require(error == std::errc() && *end == '\0', "{}: '{}' is not a number of bytes", flag, text);
  return size;
}

segsort_type parse_type_flag(const std::string& text, std::string_view flag) {
  if (text.empty()) return {};
  const std::vector<std::string> parts = split_at_colons(text);
  if (parts.size() == 3 && parts[0] == "bytes")
    return {SEGSORT_BYTES, parse_size(parts[1], flag), parse_size(parts[2], flag), 0};
  const auto type = std::ranges::find(known_types(), text, &Type::name);
  require(type != known_types().end() && type->kind != SEGSORT_BYTES,
          "{}: '{}' is no type; use one such as i32, u64 or f16, or bytes:SIZE:ALIGNMENT", flag, text);
  return type->to_c();
}

Operator parse_operator_flag(const std::string& text, std::string_view flag) {
  std::vector<std::string> parts = split_at_colons(text);
  Operator op{.name = parts[0], .by_value = parts.size() > 1 && parts[1] == "by_value"};
  parts.erase(parts.begin(), parts.begin() + (op.by_value ? 2 : 1));
  require(parts.empty() || parts.size() == 2, "{}: '{}' is not NAME[:by_value][:STATE_SIZE:STATE_ALIGNMENT]", flag,
          text);
  if (!parts.empty()) {
    op.state_size = parse_size(parts[0], flag);
    op.state_alignment = parse_size(parts[1], flag);
  }
  return op;
}

template <class Names>
std::uint32_t index_of(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) - names.begin();
}

std::uint32_t parse_method_flag(const std::string& text, std::uint32_t algorithm) {
  if (text.empty()) return 0;
  const auto names = method_names(static_cast<Algorithm>(algorithm));
  require(!names.empty(), "--method is for the algorithms select, rank and top_p");
  require(index_of(names, text) < names.size(), "--method: '{}' is none of {}", text, fmt::join(names, ", "));
  return index_of(names, text);
}

segsort_column parse_column_flag(const std::string& text) {
  const std::vector<std::string> parts = split_at_colons(text);
  segsort_column column{parse_type_flag(parts[0], "--column")};
  for (const std::string& part : std::span(parts).subspan(1)) {
    const auto sets = [&](std::uint32_t& field, std::string_view prefix, const auto& names) {
      const std::size_t found = part.starts_with(prefix) ? index_of(names, part.substr(prefix.size())) : names.size();
      if (found < names.size()) field = static_cast<std::uint32_t>(found);
      return found < names.size();
    };
    require(sets(column.order, "", std::array{"ascending", "descending"}) ||
                sets(column.nan_order, "nans_", kNanOrderNames) || sets(column.null_order, "nulls_", kNullOrderNames),
            "--column: '{}' is not a direction, nans_ORDER or nulls_ORDER", part);
  }
  return column;
}

void check(segsort_status status, const std::vector<std::string>& code_files) {
  if (status == SEGSORT_OK) return;
  std::string message = segsort_last_error();
  for (std::size_t i = 0; i < code_files.size(); ++i) {
    if (message.find(fmt::format("code[{}]", i)) != std::string::npos)
      message += fmt::format("\ncode[{}] is {}", i, code_files[i]);
  }
  throw Error(status, message);
}

// The output is replaced whole, so it must be a file that holds nothing else of the user's.
void check_output(const BuildOptions& options) {
  std::error_code missing;
  const std::filesystem::path output = os::path_of(options.output);
  const std::filesystem::file_status status = std::filesystem::status(output, missing);
  require(!exists(status) || is_regular_file(status), "--output: {} is not a regular file", options.output);
  const std::filesystem::path folder = std::filesystem::absolute(output).parent_path();
  require(is_directory(folder), "--output: there is no folder {}", os::text_of(folder));
  for (const std::string& input : options.code) {
    require(!std::filesystem::equivalent(os::path_of(input), output, missing), "--output: {} is also an input",
            options.output);
  }
}

}  // namespace

void build(const BuildOptions& options) {
  check_output(options);
  const Operator read_keys = parse_operator_flag(options.read_keys, "--read-keys");
  const Operator read_values = parse_operator_flag(options.read_values, "--read-values");
  const Operator read_offsets = parse_operator_flag(options.read_offsets, "--read-offsets");
  const Operator read_lengths = parse_operator_flag(options.read_lengths, "--read-lengths");
  const Operator read_k = parse_operator_flag(options.read_k, "--read-k-per-segment");
  const Operator less = parse_operator_flag(options.less, "--less");
  const Operator project = parse_operator_flag(options.project, "--project");

  std::vector<std::string> files(options.code.size());
  std::vector<segsort_code> code(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i] = os::read_file(os::path_of(options.code[i]));
    code[i] = {files[i].data(), files[i].size(),
               is_ltoir(files[i]) || options.code[i].ends_with(".ltoir") ? SEGSORT_CODE_LTOIR : SEGSORT_CODE_CPP, 0};
  }

  std::vector<segsort_column> columns(options.columns.size());
  std::ranges::transform(options.columns, columns.begin(), parse_column_flag);

  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  if (options.no_keys_out) desc.flags |= SEGSORT_BUILD_NO_KEYS_OUT;
  if (options.by_position) desc.flags |= SEGSORT_BUILD_BY_POSITION;
  for (const Feature& feature : kFeatures)
    desc.flags |= std::ranges::count(options.features, feature.name) > 0 ? feature.flag : 0;
  if (options.no_cache) desc.flags |= SEGSORT_BUILD_NO_CACHE;
  if (!options.bit_range.empty()) {
    desc.flags |= SEGSORT_BUILD_BIT_RANGE;
    desc.begin_bit = options.bit_range.at(0);
    desc.end_bit = options.bit_range.at(1);
  }
  desc.keys = {parse_type_flag(options.keys, "--keys"), read_keys.to_c()};
  desc.values = {parse_type_flag(options.values, "--values"), read_values.to_c()};
  desc.offsets = {parse_type_flag(options.offsets, "--offsets"), read_offsets.to_c()};
  desc.lengths = {parse_type_flag(options.lengths, "--lengths"), read_lengths.to_c()};
  desc.k_per_segment = {parse_type_flag(options.k_per_segment, "--k-per-segment"), read_k.to_c()};
  desc.algorithm = index_of(kAlgorithmNames, options.algorithm);
  desc.method = parse_method_flag(options.method, desc.algorithm);
  desc.result = parse_type_flag(options.result, "--result");
  desc.columns = columns.empty() ? nullptr : columns.data();
  desc.num_columns = columns.size();
  desc.null_order = index_of(kNullOrderNames, options.null_order);
  desc.index = index_of(kIndexNames, options.index);
  desc.order = options.order == "descending" ? SEGSORT_DESCENDING : SEGSORT_ASCENDING;
  desc.nan_order = index_of(kNanOrderNames, options.nan_order);
  desc.less = less.to_c();
  desc.project = project.to_c();
  desc.projected = parse_type_flag(options.projected, "--projected");
  desc.code = code.empty() ? nullptr : code.data();
  desc.num_code = code.size();
  desc.archs = options.archs.data();
  desc.num_archs = options.archs.size();
  desc.cache_dir = options.cache_dir ? options.cache_dir->c_str() : nullptr;

  segsort_handle* built = nullptr;
  check(segsort_build(&desc, &built), options.code);
  const std::unique_ptr<segsort_handle, decltype(&segsort_cleanup)> handle(built, segsort_cleanup);
  std::size_t size = 0;
  check(segsort_serialize(handle.get(), nullptr, 0, &size), {});
  std::string blob(size, '\0');
  check(segsort_serialize(handle.get(), blob.data(), blob.size(), &size), {});
  os::replace_file(std::filesystem::weakly_canonical(os::path_of(options.output)), blob, os::Access::kUsual);
}

}  // namespace segsort::command
