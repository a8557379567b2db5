#include <nvJitLink.h>
#include <nvrtc.h>

#include <cstring>
#include <string_view>

#include "calls.h"

using namespace fake_cuda;

State& fake_cuda::state() {
  static State instance;
  return instance;
}

namespace {

constexpr std::string_view kOutput = "output";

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

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name): NVIDIA's names
extern "C" {

nvrtcResult nvrtcVersion(int*, int*) { return NVRTC_SUCCESS; }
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
  return nvrtc([&] { *size = kOutput.size(); });
}
nvrtcResult nvrtcGetLTOIR(nvrtcProgram, char* ltoir) {
  return nvrtc([&] { kOutput.copy(ltoir, kOutput.size()); });
}
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) { return nvrtcGetLTOIRSize(program, size); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { return nvrtcGetLTOIR(program, cubin); }
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  destroy(*program);
  return NVRTC_SUCCESS;
}

// The header's functions forward to these, whose names end in the toolkit's version.
#define FAKE_LINKER_WITH(name, major, minor) __nvJitLink##name##_##major##_##minor
#define FAKE_LINKER_FOR(name, major, minor) FAKE_LINKER_WITH(name, major, minor)
#define FAKE_LINKER(name) nvJitLinkResult FAKE_LINKER_FOR(name, TOOLKIT_MAJOR, TOOLKIT_MINOR)

nvJitLinkResult nvJitLinkVersion(unsigned*, unsigned*) { return NVJITLINK_SUCCESS; }
FAKE_LINKER(Create)(nvJitLinkHandle* link, uint32_t, const char* const*) {
  return linker([&] { create(link); });
}
FAKE_LINKER(AddData)(nvJitLinkHandle, nvJitLinkInputType, const void*, size_t, const char*) {
  return linker([] {});
}
FAKE_LINKER(Complete)(nvJitLinkHandle) {
  return linker([] {});
}
FAKE_LINKER(GetErrorLogSize)(nvJitLinkHandle, size_t* size) {
  return linker([&] { *size = 0; });
}
FAKE_LINKER(GetErrorLog)(nvJitLinkHandle, char*) {
  return linker([] {});
}
FAKE_LINKER(GetLinkedCubinSize)(nvJitLinkHandle, size_t* size) {
  return linker([&] { *size = kOutput.size(); });
}
FAKE_LINKER(GetLinkedCubin)(nvJitLinkHandle, void* cubin) {
  return linker([&] { std::memcpy(cubin, kOutput.data(), kOutput.size()); });
}
FAKE_LINKER(Destroy)(nvJitLinkHandle* link) {
  destroy(*link);
  return NVJITLINK_SUCCESS;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
