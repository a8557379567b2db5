// Finds the CUDA Toolkit's headers, for operators written in C++.
#pragma once

#include "backend/cuda/compiler_libraries.h"

namespace segsort::backend {

// The folders of one set of headers with NVRTC's major version: one with CCCL's if there is any. Empty if there is
// none.
std::vector<std::filesystem::path> toolkit_include_folders(const Nvrtc& nvrtc);

}  // namespace segsort::backend
