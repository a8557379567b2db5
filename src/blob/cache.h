// A folder of compiled code that any number of processes share. No call fails: what cannot be read is a miss, and what
// cannot be written is not kept.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace segsort {

class Cache {
 public:
  struct File {
    std::filesystem::path path;
    std::uintmax_t size;
    std::filesystem::file_time_type last_used;
  };

  // In `folder`, or if that is null where the environment says. None if the user has no home.
  static std::optional<Cache> open(const char* folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::uintmax_t capacity() const { return capacity_; }

  // A key is a digest.
  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view bytes) const;

  // The entries and any that were left half written, the most recently used first. Other files are never touched.
  [[nodiscard]] std::vector<File> files() const;

  // Removes the least recently used files until the rest fit.
  void shrink_to(std::uintmax_t bytes) const;

 private:
  Cache(std::filesystem::path folder, std::uintmax_t capacity) : folder_(std::move(folder)), capacity_(capacity) {}

  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;

  std::filesystem::path folder_;
  std::uintmax_t capacity_;
};

}  // namespace segsort
