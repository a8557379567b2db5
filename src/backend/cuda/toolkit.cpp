#include "backend/cuda/toolkit.h"

#include <algorithm>
#include <fstream>

#include "os/os.h"

namespace segsort::backend {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

Version version_of_headers(const fs::path& folder) {
  constexpr std::string_view kDefinition = "#define CUDA_VERSION ";
  std::ifstream header(folder / "cuda.h");
  for (std::string line; std::getline(header, line);) {
    if (line.starts_with(kDefinition))
      return Version::of_number(static_cast<int>(std::strtol(&line[kDefinition.size()], nullptr, 10)));
  }
  return {};
}

bool has(const Folders& folders, const char* header) {
  std::error_code ignored;
  return std::ranges::any_of(folders, [&](const fs::path& folder) { return exists(folder / header, ignored); });
}

}  // namespace

Folders toolkit_include_folders(const Nvrtc& nvrtc) {
  const auto of_toolkit = [](const fs::path& include) { return Folders{include / "cccl", include}; };
  std::error_code ignored;
  fs::path root = weakly_canonical(nvrtc.file, ignored).parent_path().parent_path();
  if (root.filename() == "bin") root = root.parent_path();  // on Windows, CUDA 13 has one folder more
  const fs::path wheels = root.parent_path();               // for CUDA 12, each has a folder of its own
  std::vector sets{of_toolkit(root / "include"), Folders{wheels / "cuda_cccl/include", wheels / "cuda_nvcc/include",
                                                         wheels / "cuda_runtime/include"}};
  for (const fs::path& other : toolkits_of_environment()) sets.push_back(of_toolkit(other / "include"));
  sets.push_back(of_toolkit(os::path_of(SEGSORT_BUILD_TOOLKIT_INCLUDE)));

  std::erase_if(sets, [&](const Folders& set) {
    return !has(set, "cuda_fp16.h") || version_of_headers(set.back()).major != nvrtc.version.major;
  });
  const auto complete = std::ranges::find_if(sets, [](const Folders& set) { return has(set, "cuda/std/version"); });
  return complete != sets.end() ? *complete : sets.empty() ? Folders{} : sets.front();
}

}  // namespace segsort::backend
