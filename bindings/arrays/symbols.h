// The functions of a shared library that the package is not linked to. It stays open until the process ends.
#pragma once

#include <dlfcn.h>

#include <string>

#include "arrays/refusal.h"

namespace segsort::arrays {

class Symbols {
 public:
  explicit Symbols(const char* file) : file_(file), library_(dlopen(file, RTLD_LAZY)) {
    if (library_ == nullptr)
      refuse(kFailure, "{} cannot be loaded: {}", file, dlerror());  // NOLINT(concurrency-mt-unsafe)
  }

  // Null if it has none such.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const noexcept {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  template <class Function>
  [[nodiscard]] Function* get(const char* name) const {
    auto* const function = find<Function>(name);
    if (function == nullptr) refuse(kFailure, "{} has no {}", file_, name);
    return function;
  }

 private:
  const char* file_;
  void* library_;
};

}  // namespace segsort::arrays
