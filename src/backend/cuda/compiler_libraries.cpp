#include "backend/cuda/compiler_libraries.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "os/os.h"
#include "os/threads.h"

namespace segsort::backend {
namespace {

namespace fs = std::filesystem;

constexpr int kMajors[] = {13, 12};

std::string file_name(std::string_view library, int major) { return fmt::format("lib{}.so.{}", library, major); }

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
  return {nvidia / "cu13/lib", nvidia / "cuda_nvrtc/lib", nvidia / "nvjitlink/lib"};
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

Nvrtc describe_nvrtc(const os::SharedLibrary& file) {
  Nvrtc library;
  SEGSORT_NVRTC_FUNCTIONS(SEGSORT_RESOLVE)
  library.file = os::library_holding(reinterpret_cast<const void*>(library.nvrtcVersion));
  library.nvrtcVersion(&library.version.major, &library.version.minor);
  int count = 0;
  library.nvrtcGetNumSupportedArchs(&count);
  std::vector<int> archs(count);
  library.nvrtcGetSupportedArchs(archs.data());
  std::ranges::copy_if(archs, std::back_inserter(library.targets), [](Arch arch) { return arch >= kOldestArch; });

  // NVRTC opens this by its bare name, and not every build of it looks in its own folder.
  const fs::path builtins = library.file.parent_path() / ("libnvrtc-builtins.so." + library.version.text());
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

std::vector<fs::path> places_of(std::string_view library) {
  std::vector<fs::path> places;
  const auto add = [&](const fs::path& folder) {
    for (const int major : kMajors) places.push_back(folder / file_name(library, major));
  };
  const auto add_toolkit = [&](const fs::path& root) {
    for (const char* folder : {"lib64", "lib"}) add(root / folder);
  };
  const std::vector<std::string>& loaded = loaded_by_others();
  if (const auto chosen = os::environment("SEGSORT_CUDA_PATH")) {
    for (const fs::path& folder : os::split_folders(*chosen)) {
      add(folder);
      add_toolkit(folder);
    }
    return places;
  }
  for (const int major : kMajors) {
    if (std::ranges::count(loaded, file_name(library, major)) > 0) places.emplace_back(file_name(library, major));
  }
  for (const fs::path& folder : folders_of_pip()) add(folder);
  add({});  // wherever the system looks
  if (const auto home = os::environment("CUDA_HOME")) add_toolkit(*home);
  add(SEGSORT_BUILD_TOOLKIT_LIBRARY);
  add_toolkit("/usr/local/cuda");
  return places;
}

const Nvrtc* open_nvrtc(const fs::path& place) { return open_once<Nvrtc>(place, describe_nvrtc); }
const NvJitLink* open_nvjitlink(const fs::path& place) { return open_once<NvJitLink>(place, describe_nvjitlink); }

}  // namespace segsort::backend
