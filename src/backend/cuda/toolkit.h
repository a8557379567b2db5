// Finds the CUDA Toolkit's headers, for operators written in C++.
#pragma once

#include <filesystem>
#include <vector>

namespace segsort::backend {

// The folders to search: the toolkit's own and CCCL's. Empty if there is no toolkit.
std::vector<std::filesystem::path> toolkit_include_folders();

}  // namespace segsort::backend
