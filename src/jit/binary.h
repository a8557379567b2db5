// The kernels compiled for one architecture, with all that is needed to launch them.
#pragma once

#include <vector>

#include "backend/backend.h"
#include "policy.h"
#include "spec/spec.h"

namespace segsort {

struct Binary {
  Arch arch;
  Traits traits;  // these four are of ranking_of(spec)
  Policy policy;
  Sense sense;
  bool writes_keys;                            // to one array
  std::vector<backend::KernelBinary> kernels;  // in the order of their passes
};

Traits traits_of(const Spec& spec);

// The kernels that the spec has, yet to be compiled.
Binary empty_binary(const Spec& spec, Arch arch);

}  // namespace segsort
