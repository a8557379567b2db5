#include "backend/cuda/toolkit.h"

#include <nvrtc.h>

#include "os/os.h"

namespace segsort::backend {

std::vector<std::filesystem::path> toolkit_include_folders() {
  // Those beside the NVRTC that is loaded match it, whether it came from a toolkit, a wheel or conda.
  std::error_code ignored;
  const std::filesystem::path nvrtc = os::library_holding(reinterpret_cast<const void*>(&nvrtcVersion));
  std::vector candidates{std::filesystem::weakly_canonical(nvrtc, ignored).parent_path().parent_path() / "include"};
  if (const auto home = os::environment("CUDA_HOME")) candidates.push_back(std::filesystem::path(*home) / "include");
  candidates.emplace_back(SEGSORT_BUILD_TOOLKIT_INCLUDE);

  for (const std::filesystem::path& folder : candidates) {
    if (exists(folder / "cuda_fp16.h", ignored)) return {folder / "cccl", folder};
  }
  return {};
}

}  // namespace segsort::backend
