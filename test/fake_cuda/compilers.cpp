#define NVJITLINK_NO_INLINE
#include <nvJitLink.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "calls.h"

using namespace fake_cuda;

State& fake_cuda::state() {
  static State instance;
  return instance;
}

namespace {

constexpr std::array kTargets{75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

template <class Result, class Action>
Result attempt(Result failure, Action action) {
  if (fails()) return failure;
  action();
  return {};
}

template <class Action>
nvrtcResult nvrtc(Action action) {
  return attempt(NVRTC_ERROR_INTERNAL_ERROR, action);
}

template <class Action>
nvJitLinkResult linker(Action action) {
  return attempt(NVJITLINK_ERROR_INTERNAL, action);
}

void compile() {
  ++state().compiles;
  if (const auto hook = state().during_compile.load()) hook();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's names
extern "C" {

nvrtcResult nvrtcVersion(int* major, int*) { return *major = 13, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return *count = kTargets.size(), NVRTC_SUCCESS; }
nvrtcResult nvrtcGetSupportedArchs(int* archs) { return std::ranges::copy(kTargets, archs), NVRTC_SUCCESS; }
const char* nvrtcGetErrorString(nvrtcResult) { return "a fake error"; }
nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char*, const char*, int, const char* const*,
                               const char* const*) {
  return nvrtc([&] { create(program); });
}
nvrtcResult nvrtcCompileProgram(nvrtcProgram, int, const char* const*) { return nvrtc(compile); }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram, size_t* size) {
  return nvrtc([&] { *size = 0; });
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram, char*) {
  return nvrtc([] {});
}
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram, size_t* size) {
  return nvrtc([&] { *size = state().output.size(); });
}
nvrtcResult nvrtcGetLTOIR(nvrtcProgram, char* ltoir) {
  return nvrtc([&] { state().output.copy(ltoir, state().output.size()); });
}
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) { return nvrtcGetLTOIRSize(program, size); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { return nvrtcGetLTOIR(program, cubin); }
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  destroy(*program);
  return NVRTC_SUCCESS;
}

nvJitLinkResult nvJitLinkVersion(unsigned* major, unsigned*) { return *major = 13, NVJITLINK_SUCCESS; }
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* link, uint32_t, const char**) {
  return linker([&] { create(link); });
}
nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle, nvJitLinkInputType, const void*, size_t, const char*) {
  return linker([] {});
}
nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle) {
  return linker([] {});
}
nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle, size_t* size) {
  return linker([&] { *size = 0; });
}
nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle, char*) {
  return linker([] {});
}
nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle, size_t* size) {
  return linker([&] { *size = state().output.size(); });
}
nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle, void* cubin) {
  return linker([&] { std::memcpy(cubin, state().output.data(), state().output.size()); });
}
nvJitLinkResult nvJitLinkGetLinkedPtxSize(nvJitLinkHandle link, size_t* size) {
  return nvJitLinkGetLinkedCubinSize(link, size);
}
nvJitLinkResult nvJitLinkGetLinkedPtx(nvJitLinkHandle link, char* ptx) { return nvJitLinkGetLinkedCubin(link, ptx); }
nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* link) {
  destroy(*link);
  return NVJITLINK_SUCCESS;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
