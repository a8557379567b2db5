// NVRTC and nvJitLink, opened when they are first needed. A process may hold several versions of each.
#pragma once

#include <nvJitLink.h>
#include <nvrtc.h>

#include <filesystem>
#include <vector>

#include "backend/cuda/version.h"
#include "spec/arch.h"

#define SEGSORT_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion)                  \
  X(nvrtcGetNumSupportedArchs)     \
  X(nvrtcGetSupportedArchs)        \
  X(nvrtcGetErrorString)           \
  X(nvrtcCreateProgram)            \
  X(nvrtcDestroyProgram)           \
  X(nvrtcCompileProgram)           \
  X(nvrtcGetProgramLogSize)        \
  X(nvrtcGetProgramLog)            \
  X(nvrtcGetLTOIRSize)             \
  X(nvrtcGetLTOIR)                 \
  X(nvrtcGetCUBINSize)             \
  X(nvrtcGetCUBIN)

#define SEGSORT_NVJITLINK_FUNCTIONS(X) \
  X(nvJitLinkVersion)                  \
  X(nvJitLinkCreate)                   \
  X(nvJitLinkDestroy)                  \
  X(nvJitLinkAddData)                  \
  X(nvJitLinkComplete)                 \
  X(nvJitLinkGetErrorLogSize)          \
  X(nvJitLinkGetErrorLog)              \
  X(nvJitLinkGetLinkedPtxSize)         \
  X(nvJitLinkGetLinkedPtx)             \
  X(nvJitLinkGetLinkedCubinSize)       \
  X(nvJitLinkGetLinkedCubin)

namespace segsort::backend {

// NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name
#define SEGSORT_DECLARE(name) decltype(&::name) name = nullptr;

struct Nvrtc {
  std::filesystem::path place;
  std::filesystem::path file;
  Version version;
  std::vector<Arch> targets;
  SEGSORT_NVRTC_FUNCTIONS(SEGSORT_DECLARE)
};

struct NvJitLink {
  std::filesystem::path file;
  Version version;
  SEGSORT_NVJITLINK_FUNCTIONS(SEGSORT_DECLARE)
};

#undef SEGSORT_DECLARE

inline constexpr int kMajors[] = {13, 12};

// Those that CUDA_HOME and CUDA_PATH name.
std::vector<std::filesystem::path> toolkits_of_environment();

// The paths and bare names under which a library such as "nvrtc" may be found, the most preferred first.
std::vector<std::filesystem::path> places_of(std::string_view library, std::span<const int> majors = kMajors);

// Null if it is not there. A library is never closed.
const Nvrtc* open_nvrtc(const std::filesystem::path& place);
const NvJitLink* open_nvjitlink(const std::filesystem::path& place);

// NVRTC keeps some options: after anyone's compile with -G or -Ofc=max, it makes slower code for everyone. So kernels
// are compiled by a copy that no one else can reach, which takes as much memory as the library's file.
const Nvrtc& own_copy_of(const Nvrtc& shared);

}  // namespace segsort::backend
