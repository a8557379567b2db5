// The environment, memory, libraries and programs. With files.h and threads.h, every call to the operating system that
// std::filesystem does not cover. posix/ and windows/ each implement them.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/paths.h"

namespace segsort::os {

#ifdef _WIN32
inline constexpr bool kIsWindows = true;
#else
inline constexpr bool kIsWindows = false;
#endif

// Failures throw std::runtime_error.

// Those that main() was given, as UTF-8.
std::vector<std::string> arguments(int argc, char** argv);

// Where programs keep the user's caches.
std::optional<std::filesystem::path> user_cache_folder();

std::optional<std::string> environment(const char* name);

class SharedLibrary {
 public:
  // A permanent one stays loaded after this object is gone.
  explicit SharedLibrary(const std::filesystem::path& name, bool permanent = false);
  ~SharedLibrary();
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;

  // Whether the process has a library of this name already.
  static bool is_loaded(const std::string& name);

  [[nodiscard]] void* symbol(const std::string& name) const;

  // A name that opens the same code once more, with variables of its own. It is valid until the process ends. It is
  // empty on Windows, and where the system forbids such a file in memory.
  [[nodiscard]] std::filesystem::path private_copy() const;

 private:
  void* handle_;
};

// The file of the loaded library that the address lies in, or an empty path.
std::filesystem::path library_holding(const void* address);

// ---- For the simulator, which is not built on Windows ----

// Whole pages, for good, above one that faults. Throws std::bad_alloc.
char* map_stack(std::size_t bytes);

// Runs a program, with no shell, and sends all that it prints to the log. Returns false if it is known to have
// failed, which a process that ignores SIGCHLD never learns.
bool run(std::span<const std::string> command, const std::filesystem::path& log);

}  // namespace segsort::os
