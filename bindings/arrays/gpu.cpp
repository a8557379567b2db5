// The driver is opened at first use, so that the package can be imported without one.
#include <cuda.h>

#include <map>
#include <mutex>

#include "arrays/array.h"
#include "arrays/devices.h"
#include "arrays/refusal.h"
#include "arrays/symbols.h"

namespace segsort::arrays {
namespace {

const Symbols& driver() {
  static const Symbols library = [] {
    const Symbols opened("libcuda.so.1");
    opened.get<decltype(cuInit)>("cuInit")(0);  // if it fails, so does the next call
    return opened;
  }();
  return library;
}

void check_driver(CUresult result, std::string_view function) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  driver().get<decltype(cuGetErrorName)>("cuGetErrorName")(result, &name);
  refuse(kFailure, "{} gave {}", function, name);
}

#define SEGSORT_DRIVER(function, ...) check_driver(driver().get<decltype(function)>(#function)(__VA_ARGS__), #function)

// Retained once, and never released.
CUcontext primary_context(int device) {
  static std::mutex mutex;
  static std::map<int, CUcontext> retained;
  const std::lock_guard lock(mutex);
  CUcontext& context = retained[device];
  if (context == nullptr) SEGSORT_DRIVER(cuDevicePrimaryCtxRetain, &context, device);
  return context;
}

}  // namespace

bool is_simulated() { return false; }

OnDevice::OnDevice(int device) {
  if (device == kHost) return;
  static auto* const get_device = driver().get<CUresult(CUdevice*)>("cuCtxGetDevice");
  CUdevice current = -1;
  if (get_device(&current) == CUDA_SUCCESS && current == device) return;
  SEGSORT_DRIVER(cuCtxPushCurrent_v2, primary_context(device));
  switched_ = true;
}

OnDevice::~OnDevice() {  // NOLINT(bugprone-exception-escape): the driver is open by now
  CUcontext popped = nullptr;
  if (switched_) driver().find<decltype(cuCtxPopCurrent_v2)>("cuCtxPopCurrent_v2")(&popped);
}

void wait_for(int device, void* stream) {
  if (device == kHost) return;
  const OnDevice on_device(device);
  SEGSORT_DRIVER(cuStreamSynchronize, static_cast<CUstream>(stream));
}

bool is_capturing(void* stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  SEGSORT_DRIVER(cuStreamIsCapturing, static_cast<CUstream>(stream), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

int device_of(const void* address) {
  int device = 0;
  if (address != nullptr)
    SEGSORT_DRIVER(cuPointerGetAttribute, &device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                   reinterpret_cast<CUdeviceptr>(address));
  return device;
}

std::vector<std::uint32_t> visible_archs() try {
  int count = 0;
  SEGSORT_DRIVER(cuDeviceGetCount, &count);
  std::vector<std::uint32_t> archs;
  for (int device = 0; device < count; ++device) {
    int major = 0;
    int minor = 0;
    SEGSORT_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    SEGSORT_DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    archs.push_back(10 * major + minor);
  }
  return archs;
} catch (const Refusal&) {
  return {};
}

}  // namespace segsort::arrays
