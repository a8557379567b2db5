// In place of shipped.cpp, for a library that ships no kernels and so needs no zstd.
#include "blob/shipped.h"

namespace segsort {

std::optional<std::vector<std::string>> find_shipped(const Recipe&, const Maker&, backend::RunsOn) { return {}; }

}  // namespace segsort
