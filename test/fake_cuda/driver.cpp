#include <cuda.h>

#include <map>
#include <string_view>

#include "calls.h"

using namespace fake_cuda;

namespace {

// A stream is its own context, so any stream but the default one makes the library switch.
thread_local CUcontext current = nullptr;
char primary;

CUresult result() { return fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS; }

template <class Action>
CUresult attempt(Action action) {
  if (fails()) return CUDA_ERROR_UNKNOWN;
  action();
  return CUDA_SUCCESS;
}

template <class T>
CUresult give(T* target, T value) {
  return attempt([&] { *target = value; });
}

int attribute(CUdevice_attribute which) {
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return state().device_arch / 10;
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return state().device_arch % 10;
  return which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? 100 : 227 * 1024;
}

CUresult launch(const CUlaunchConfig* config) {
  if (config->gridDimX == 0 || config->gridDimX > INT32_MAX) return CUDA_ERROR_INVALID_VALUE;
  return attempt([&] {
    ++state().launches;
    state().dependent_launches += static_cast<int>(config->numAttrs);
  });
}

// A function leaves out the trailing arguments that it has no use for, as the C calling convention allows.
template <class Lambda>
void* address(Lambda lambda) {
  return reinterpret_cast<void*>(+lambda);
}

void* find(std::string_view name) {
  static const std::map<std::string_view, void*> functions{
      {"cuGetErrorName", address([](CUresult, const char** text) { return *text = "CUDA_ERROR_FAKE", CUDA_SUCCESS; })},
      {"cuDeviceGetAttribute",
       address([](int* value, CUdevice_attribute which) { return give(value, attribute(which)); })},
      {"cuDevicePrimaryCtxRetain",
       address([](CUcontext* context) { return give(context, reinterpret_cast<CUcontext>(&primary)); })},
      {"cuCtxGetCurrent", address([](CUcontext* context) { return give(context, current); })},
      {"cuCtxSetCurrent", address([](CUcontext context) { return give(&current, context); })},
      {"cuCtxPushCurrent", address([] { return attempt([] { ++state().live_objects; }); })},
      {"cuCtxPopCurrent", address([] { return --state().live_objects, CUDA_SUCCESS; })},
      {"cuCtxGetId", address([](CUcontext, std::uint64_t* id) { return give(id, state().context_id.load()); })},
      {"cuStreamGetCtx",
       address([](CUstream stream, CUcontext* context) { return give(context, reinterpret_cast<CUcontext>(stream)); })},
      {"cuLibraryLoadData", address([](CUlibrary* library) { return attempt([&] { create(library); }); })},
      {"cuLibraryUnload", address([](CUlibrary library) { return destroy(library), CUDA_SUCCESS; })},
      {"cuKernelGetName", address([](const char** name) { return give(name, "_Z4fakeILi1024EEvv"); })},
      {"cuOccupancyMaxActiveBlocksPerMultiprocessor", address([](int* blocks) { return give(blocks, 2); })},
      {"cuLaunchKernelEx", reinterpret_cast<void*>(launch)},
  };
  const auto found = functions.find(name);
  return found != functions.end() ? found->second : reinterpret_cast<void*>(result);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): NVIDIA's names
CUresult cuGetProcAddress(const char* name, void** function, int, cuuint64_t, CUdriverProcAddressQueryResult*) {
  return give(function, find(name));
}

CUresult cuDriverGetVersion(int* driverVersion) { return *driverVersion = state().driver_version, CUDA_SUCCESS; }
