// Files and folders. Failures throw std::runtime_error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace segsort::os {

// kUsual is what the umask allows of the old file's access, or with none of everyone's.
enum class Access { kOwner, kUsual };

std::string read_file(const std::filesystem::path& path);

// The first `count` bytes, and then up to most_in_all(those), so that the wrong file is not read to its end.
std::string read_file(const std::filesystem::path& path, std::size_t count,
                      const std::function<std::size_t(std::string_view)>& most_in_all);

// Only a regular file of this user's, that no one else may write and that is no larger than the limit.
std::string read_private_file(const std::filesystem::path& path, std::uintmax_t limit);

// Readers see the old file or all of the new one. Meanwhile it has a suffix after its name.
void replace_file(const std::filesystem::path& path, std::string_view bytes, Access access);

// Those that are missing are made for the user alone.
void create_private_folders(const std::filesystem::path& path);

// ---- For the simulator, which is not built on Windows ----

// The file must not exist yet.
void create_file(const std::filesystem::path& path, std::string_view bytes);

// Creates the file if it is missing.
void append_to_file(const std::filesystem::path& path, std::string_view bytes);

// A new folder, private to the user, that goes with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace segsort::os
