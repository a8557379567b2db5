// The CUDA driver, opened at first use so that the library loads without one.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <optional>

#include "backend/cuda/version.h"

// Each entry point, at the version whose signature we call. Those after the launch serve only `segsort check`.
#define SEGSORT_DRIVER_FUNCTIONS(X)                    \
  X(cuInit, 2000)                                      \
  X(cuGetErrorName, 6000)                              \
  X(cuDeviceGet, 2000)                                 \
  X(cuDeviceGetAttribute, 2000)                        \
  X(cuDevicePrimaryCtxRetain, 7000)                    \
  X(cuCtxGetCurrent, 4000)                             \
  X(cuCtxSetCurrent, 4000)                             \
  X(cuCtxPushCurrent, 4000)                            \
  X(cuCtxPopCurrent, 4000)                             \
  X(cuCtxGetDevice, 2000)                              \
  X(cuCtxGetId, 12000)                                 \
  X(cuStreamGetCtx, 9020)                              \
  X(cuStreamIsCapturing, 10000)                        \
  X(cuStreamSynchronize, 2000)                         \
  X(cuMemcpyDtoHAsync, 3020)                           \
  X(cuLibraryLoadData, 12000)                          \
  X(cuLibraryUnload, 12000)                            \
  X(cuLibraryEnumerateKernels, 12040)                  \
  X(cuKernelGetName, 12030)                            \
  X(cuKernelSetAttribute, 12000)                       \
  X(cuKernelGetFunction, 12000)                        \
  X(cuFuncLoad, 12040)                                 \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
  X(cuLaunchKernelEx, 11060)                           \
  X(cuDeviceGetName, 2000)                             \
  X(cuMemGetInfo, 3020)                                \
  X(cuMemAlloc, 3020)                                  \
  X(cuMemFree, 3020)                                   \
  X(cuMemcpy, 4000)                                    \
  X(cuCtxSynchronize, 2000)

namespace segsort::backend {

[[noreturn]] void throw_driver_error(const char* function, CUresult result);

template <class Pointer>
struct DriverFunction {
  const char* name = nullptr;
  Pointer unchecked = nullptr;

  template <class... Args>
  void operator()(Args... args) const {
    if (const CUresult result = unchecked(args...); result != CUDA_SUCCESS) throw_driver_error(name, result);
  }
};

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name
#define SEGSORT_DECLARE(name, version) DriverFunction<PFN_##name##_v##version> name;
  SEGSORT_DRIVER_FUNCTIONS(SEGSORT_DECLARE)
#undef SEGSORT_DECLARE
};

// Fails with SEGSORT_ERROR_NO_DEVICE if there is no driver or no GPU.
const Driver& driver();

// The newest CUDA that the driver is for, if there is one. This does not start it.
std::optional<Version> driver_version();

}  // namespace segsort::backend
