#include "library.h"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

namespace bench {

Library::Library(const std::string& path) {
  void* const library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = library != nullptr ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
    if (function == nullptr) throw std::runtime_error(dlerror());
  };
  find(build, "segsort_build");
  find(cleanup, "segsort_cleanup");
  find(scratch_size, "segsort_scratch_size");
  find(dispatch, "segsort_dispatch");
  find(last_error, "segsort_last_error");
}

void Library::check(segsort_status status) const {
  if (status != SEGSORT_OK) throw std::runtime_error(last_error());
}

}  // namespace bench
