// Every call to the operating system.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace segsort::os {

// Failures throw std::runtime_error.

std::optional<std::string> environment(const char* name);

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name);
  ~SharedLibrary();
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;

  [[nodiscard]] void* symbol(const std::string& name) const;

 private:
  void* handle_;
};

// The file of the loaded library that the address lies in, or an empty path.
std::filesystem::path library_holding(const void* address);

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

// Runs a program, with no shell, and sends all that it prints to the log. Returns false if it is known to have
// failed, which a process that ignores SIGCHLD never learns.
bool run(std::span<const std::string> command, const std::filesystem::path& log);

}  // namespace segsort::os
