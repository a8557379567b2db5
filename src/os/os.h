// The environment, memory, libraries and programs. With files.h and threads.h, every call to the operating system that
// std::filesystem does not cover.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace segsort::os {

// Failures throw std::runtime_error.

std::optional<std::string> environment(const char* name);

// A list of folders, written as PATH is.
std::vector<std::filesystem::path> split_folders(std::string_view list);

// Whole pages, for good, above one that faults. Throws std::bad_alloc.
char* map_stack(std::size_t bytes);

class SharedLibrary {
 public:
  // A permanent one stays loaded after this object is gone.
  explicit SharedLibrary(const std::string& name, bool permanent = false);
  ~SharedLibrary();
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;

  // Whether the process has a library of this name already.
  static bool is_loaded(const std::string& name);

  [[nodiscard]] void* symbol(const std::string& name) const;

 private:
  void* handle_;
};

// The file of the loaded library that the address lies in, or an empty path.
std::filesystem::path library_holding(const void* address);

// Runs a program, with no shell, and sends all that it prints to the log. Returns false if it is known to have
// failed, which a process that ignores SIGCHLD never learns.
bool run(std::span<const std::string> command, const std::filesystem::path& log);

}  // namespace segsort::os
