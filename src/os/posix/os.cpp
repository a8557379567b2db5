#include "os/os.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <vector>

namespace segsort::os {
namespace {

[[noreturn]] void throw_system_error(int code, const std::string& what) {
  throw std::system_error(code, std::generic_category(), what);
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::vector<std::string> arguments(int argc, char** argv) { return {argv, argv + argc}; }

std::optional<std::filesystem::path> user_cache_folder() {
  if (const auto base = environment("XDG_CACHE_HOME"); base && base->starts_with('/')) return *base;
  if (const auto home = environment("HOME")) return std::filesystem::path(*home) / ".cache";
  return std::nullopt;
}

char* map_stack(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(getpagesize());
  void* guard = mmap(nullptr, page + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (guard == MAP_FAILED || mprotect(guard, page, PROT_NONE) != 0) throw std::bad_alloc();
  return static_cast<char*>(guard) + page;
}

SharedLibrary::SharedLibrary(const std::filesystem::path& name, bool permanent)
    : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | (permanent ? RTLD_NODELETE : 0))) {
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

SharedLibrary::~SharedLibrary() { dlclose(handle_); }

bool SharedLibrary::is_loaded(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) dlclose(handle);
  return handle != nullptr;
}

void* SharedLibrary::symbol(const std::string& name) const {
  void* address = dlsym(handle_, name.c_str());
  if (address == nullptr) throw std::runtime_error("the library has no symbol " + name);
  return address;
}

// The loader knows a library by its file, so this is another, in memory. A debugger would take "self" for itself.
std::filesystem::path SharedLibrary::private_copy() const {
  const link_map* loaded = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return {};
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(loaded->l_name, failure);
  rlimit of_files{};
  if (failure || getrlimit(RLIMIT_FSIZE, &of_files) != 0 || size > of_files.rlim_cur) return {};
  const int copy = memfd_create("segsort", MFD_CLOEXEC);
  if (copy < 0) return {};
  std::filesystem::path name = std::filesystem::canonical("/proc/self/fd", failure) / std::to_string(copy);
  if (!failure) std::ofstream(name) << std::ifstream(loaded->l_name).rdbuf();
  if (!failure && file_size(name, failure) == size) return name;
  close(copy);
  return {};
}

std::filesystem::path library_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

bool run(std::span<const std::string> command, const std::filesystem::path& log) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw_system_error(error, "cannot run " + command[0]);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno == ECHILD) return true;
    if (errno != EINTR) throw_system_error(errno, "cannot wait for " + command[0]);
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace segsort::os
