// From a Spec to a Binary.
#pragma once

#include "jit/binary.h"
#include "jit/dump.h"

namespace segsort {

// Compiles the kernels in parallel.
Binary compile_binary(const Spec& spec, Arch arch, const backend::Compilers& compilers, const Dump& dump);

}  // namespace segsort
