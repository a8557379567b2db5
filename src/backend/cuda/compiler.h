// Compiles a program with NVRTC: to a cubin, or to LTO-IR that nvJitLink joins with the operators.
#pragma once

#include "backend/backend.h"
#include "backend/cuda/compiler_libraries.h"

namespace segsort::backend {

// Only operators need the linker.
std::unique_ptr<Compilers> compilers_of(const Nvrtc& nvrtc, const NvJitLink* linker);

// Whether the linker can read all of the code that is LTO-IR.
bool accepts(const NvJitLink& linker, std::span<const Code> code, Arch arch);

}  // namespace segsort::backend
