#include "backend/cuda/compiler_libraries.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>

#include "os/os.h"
#include "os/threads.h"

namespace segsort::backend {
namespace {

namespace fs = std::filesystem;

std::string file_name(std::string_view library, int major) {
  if (!os::kIsWindows) return fmt::format("lib{}.so.{}", library, major);
  return fmt::format("{}{}_{}0_0.dll", library, library == "nvrtc" ? "64" : "", major);
}

std::string name_of_builtins(Version version) {
  return os::kIsWindows ? fmt::format("nvrtc-builtins64_{}{}.dll", version.major, version.minor)
                        : "libnvrtc-builtins.so." + version.text();
}

// Where a toolkit or one of NVIDIA's wheels has its libraries.
std::vector<const char*> library_folders() {
  return os::kIsWindows ? std::vector{"bin/x64", "bin/x86_64", "bin"} : std::vector{"lib64", "lib"};
}

// A list, written as PATH is.
std::vector<fs::path> split_folders(const std::string& list) {
  std::vector<fs::path> folders;
  std::istringstream stream(list);
  for (std::string folder; std::getline(stream, folder, os::kIsWindows ? ';' : ':');) {
    if (!folder.empty()) folders.push_back(os::path_of(folder));
  }
  return folders;
}

// What the process had before we opened any, so that one build does not change the choice for the next.
const std::vector<std::string>& loaded_by_others() {
  const os::NoFork no_fork;  // a static is made under a lock
  static const auto& names = *new std::vector([] {
    std::vector<std::string> found;
    for (const char* library : {"nvrtc", "nvJitLink"}) {
      for (const int major : kMajors) {
        if (os::SharedLibrary::is_loaded(file_name(library, major))) found.push_back(file_name(library, major));
      }
    }
    return found;
  }());
  return names;
}

// In a wheel, this library's package lies beside NVIDIA's.
std::vector<fs::path> folders_of_pip() {
  const fs::path nvidia = os::library_holding(&kMajors).parent_path().parent_path() / "nvidia";
  if (nvidia.is_relative()) return {};
  return {nvidia / "cu13", nvidia / "cuda_nvrtc", nvidia / "nvjitlink"};
}

// Each place is opened once. `describe` fills in what the library says of itself.
template <class Library, class Describe>
const Library* open_once(const fs::path& place, Describe describe) try {
  const os::NoFork no_fork;
  static auto& mutex = *new std::mutex;  // these outlive any thread
  static auto& opened = *new std::map<fs::path, Library>;
  const std::lock_guard lock(mutex);
  if (const auto found = opened.find(place); found != opened.end()) return &found->second;
  return &opened.emplace(place, describe(os::SharedLibrary(place, /*permanent=*/true))).first->second;
} catch (const std::runtime_error&) {
  return nullptr;
}

#define SEGSORT_RESOLVE(name) library.name = reinterpret_cast<decltype(library.name)>(file.symbol(#name));

Nvrtc describe_nvrtc(const os::SharedLibrary& file, const fs::path& place) {
  Nvrtc library{place};
  SEGSORT_NVRTC_FUNCTIONS(SEGSORT_RESOLVE)
  library.file = os::library_holding(reinterpret_cast<const void*>(library.nvrtcVersion));
  library.nvrtcVersion(&library.version.major, &library.version.minor);
  int count = 0;
  library.nvrtcGetNumSupportedArchs(&count);
  std::vector<int> archs(count);
  library.nvrtcGetSupportedArchs(archs.data());
  std::ranges::copy_if(archs, std::back_inserter(library.targets), [](Arch arch) { return arch >= kOldestArch; });

  // NVRTC opens this by its bare name, and not every build of it looks in its own folder.
  const fs::path builtins = library.file.parent_path() / name_of_builtins(library.version);
  if (exists(builtins)) const os::SharedLibrary kept(builtins, /*permanent=*/true);
  return library;
}

NvJitLink describe_nvjitlink(const os::SharedLibrary& file) {
  NvJitLink library;
  SEGSORT_NVJITLINK_FUNCTIONS(SEGSORT_RESOLVE)
  library.file = os::library_holding(reinterpret_cast<const void*>(library.nvJitLinkVersion));
  unsigned major = 0;
  unsigned minor = 0;
  library.nvJitLinkVersion(&major, &minor);
  library.version = {static_cast<int>(major), static_cast<int>(minor)};
  return library;
}

#undef SEGSORT_RESOLVE

}  // namespace

std::vector<fs::path> toolkits_of_environment() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = os::environment(variable)) roots.push_back(os::path_of(*root));
  }
  return roots;
}

std::vector<fs::path> places_of(std::string_view library, std::span<const int> majors) {
  std::vector<fs::path> places;
  const auto add = [&](const fs::path& folder) {
    for (const int major : majors) places.push_back(folder / file_name(library, major));
  };
  const auto add_toolkit = [&](const fs::path& root) {
    for (const char* folder : library_folders()) add(root / folder);
  };
  const std::vector<std::string>& loaded = loaded_by_others();
  if (const auto chosen = os::environment("SEGSORT_CUDA_PATH")) {
    for (const fs::path& folder : split_folders(*chosen)) {
      add(folder);
      add_toolkit(folder);
    }
    return places;
  }
  for (const int major : majors) {
    if (std::ranges::count(loaded, file_name(library, major)) > 0) places.emplace_back(file_name(library, major));
  }
  for (const fs::path& folder : folders_of_pip()) add_toolkit(folder);
  add({});  // wherever the system looks
  for (const fs::path& root : toolkits_of_environment()) add_toolkit(root);
  add(os::path_of(SEGSORT_BUILD_TOOLKIT_LIBRARY));
  if (!os::kIsWindows) add_toolkit("/usr/local/cuda");
  return places;
}

const Nvrtc* open_nvrtc(const fs::path& place) {
  return open_once<Nvrtc>(place, [&](const os::SharedLibrary& file) { return describe_nvrtc(file, place); });
}

// Each lambda's type gives open_once a table of its own.
const Nvrtc& own_copy_of(const Nvrtc& shared) {
  return *open_once<Nvrtc>(shared.place, [&](const os::SharedLibrary& file) {
    const fs::path name = file.private_copy();
    const Nvrtc* const copy = name.empty() ? nullptr : open_nvrtc(name);
    return copy != nullptr ? *copy : shared;
  });
}

const NvJitLink* open_nvjitlink(const fs::path& place) { return open_once<NvJitLink>(place, describe_nvjitlink); }

}  // namespace segsort::backend
