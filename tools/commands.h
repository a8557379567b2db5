// The subcommands of `segsort`. Each throws std::exception with a message for the user.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace segsort::command {

// The flags as they were typed. Empty is the description's default.
struct BuildOptions {
  std::string keys, values, offsets, lengths, projected, k_per_segment, result, method;
  std::string less, project, read_keys, read_values, read_offsets, read_lengths, read_k;
  std::string algorithm = "sort";
  std::string index = "none";
  std::string order = "ascending";
  std::string nan_order = "greatest";
  std::string null_order = "not_nullable";
  bool no_keys_out = false;
  bool by_position = false;
  bool no_cache = false;
  std::vector<std::string> features;
  std::vector<std::string> columns;
  std::vector<std::string> code;
  std::vector<std::uint32_t> bit_range;  // empty, or its begin and end
  std::vector<std::uint32_t> archs;
  std::optional<std::string> cache_dir;
  std::string output;
};

void build(const BuildOptions& options);
void check();
void inspect(const std::string& path);
void cache_info(const std::optional<std::string>& folder);
void cache_clear(const std::optional<std::string>& folder);

}  // namespace segsort::command
