// Loads and launches kernels through the CUDA driver.
#include <array>
#include <charconv>

#include "backend/backend.h"
#include "backend/cuda/driver.h"
#include "spec/error.h"

namespace segsort::backend {
namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  driver().cuCtxGetCurrent(&context);
  return context;
}

// Device 0 for a thread with no context, as in the CUDA runtime.
CUdevice current_device() {
  CUdevice device = 0;
  if (current_context() == nullptr) {
    driver().cuDeviceGet(&device, 0);
  } else {
    driver().cuCtxGetDevice(&device);
  }
  return device;
}

int device_attribute(CUdevice_attribute attribute) {
  int value = 0;
  driver().cuDeviceGetAttribute(&value, attribute, current_device());
  return value;
}

// A kernel is a template whose argument is the size of its shared memory: see SEGSORT_ENTRY in simt/cuda.cuh.
int shared_bytes_of(CUkernel kernel) {
  constexpr std::string_view kMangledInt = "ILi";
  const char* mangled = nullptr;
  driver().cuKernelGetName(&mangled, kernel);
  const std::string_view name = mangled;
  const std::size_t argument = name.find(kMangledInt);
  if (argument == std::string_view::npos) fail(SEGSORT_ERROR_BAD_BLOB, "the kernel {} is not one of segsort's", name);
  int bytes = 0;
  std::from_chars(name.data() + argument + kMangledInt.size(), name.data() + name.size(), bytes);
  return bytes;
}

class Library final : public Module {
 public:
  explicit Library(const KernelBinary& binary) : binary_(binary) {
    driver().cuLibraryLoadData(&library_, binary.bytes.data(), nullptr, nullptr, 0U, nullptr, nullptr, 0U);
  }
  ~Library() override { unload_(library_); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  [[nodiscard]] Kernel prepare() const override {
    const Driver& cuda = driver();
    CUkernel kernel = nullptr;
    cuda.cuLibraryEnumerateKernels(&kernel, 1U, library_);
    const int shared_bytes = shared_bytes_of(kernel);
    const int limit = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    if (shared_bytes > limit) {
      fail(SEGSORT_ERROR_INCOMPATIBLE, "the kernels need {} bytes of shared memory, and this sm_{} device has {}",
           shared_bytes, device_arch(), limit);
    }
    cuda.cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes, kernel, current_device());
    CUfunction function = nullptr;
    cuda.cuKernelGetFunction(&function, kernel);
    cuda.cuFuncLoad(function);
    int blocks = 0;
    cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, binary_.threads,
                                                     static_cast<std::size_t>(shared_bytes));
    blocks *= device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    return {function, binary_.threads, shared_bytes, static_cast<std::uint32_t>(blocks)};
  }

 private:
  const KernelBinary& binary_;
  PFN_cuLibraryUnload_v12000 unload_ = driver().cuLibraryUnload.unchecked;
  CUlibrary library_ = nullptr;
};

}  // namespace

std::string_view name() { return "cuda"; }

StreamScope::StreamScope(void* stream) {
  const Driver& cuda = driver();
  auto* const handle = static_cast<CUstream>(stream);
  CUcontext current = current_context();
  CUcontext context = current;
  if (handle != nullptr && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD) {
    cuda.cuStreamGetCtx(handle, &context);
  } else if (current == nullptr) {
    cuda.cuDevicePrimaryCtxRetain(&context, current_device());
    cuda.cuCtxSetCurrent(context);
    current = context;
  }
  unsigned long long id = 0;
  cuda.cuCtxGetId(context, &id);
  context_id_ = id;
  switched_ = context != current;
  if (switched_) cuda.cuCtxPushCurrent(context);
}

StreamScope::~StreamScope() {
  CUcontext popped = nullptr;
  if (switched_) driver().cuCtxPopCurrent.unchecked(&popped);
}

Arch device_arch() {
  return static_cast<Arch>(10 * device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

bool device_runs(Arch arch) { return runs_on(arch, device_arch()); }

std::unique_ptr<Module> load(const KernelBinary& binary, const std::optional<Cache>& /*cache*/) {
  return std::make_unique<Library>(binary);
}

void launch(const Launch& launch, const void* argument, void* stream) {
  std::array<CUlaunchAttribute, 2> attributes{};
  unsigned count = 0;
  if (launch.dependent)
    attributes.at(count++) = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                              .value = {.programmaticStreamSerializationAllowed = 1}};
  if (launch.cluster_size > 1)
    attributes.at(count++) = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                              .value = {.clusterDim = {static_cast<unsigned>(launch.cluster_size), 1, 1}}};
  const CUlaunchConfig config{.gridDimX = launch.blocks,
                              .gridDimY = 1,
                              .gridDimZ = 1,
                              .blockDimX = static_cast<unsigned>(launch.kernel.threads),
                              .blockDimY = 1,
                              .blockDimZ = 1,
                              .sharedMemBytes = static_cast<unsigned>(launch.kernel.shared_bytes),
                              .hStream = static_cast<CUstream>(stream),
                              .attrs = attributes.data(),
                              .numAttrs = count};
  void* arguments = const_cast<void*>(argument);
  driver().cuLaunchKernelEx(&config, static_cast<CUfunction>(launch.kernel.function), &arguments, nullptr);
}

bool is_capturing(void* stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  driver().cuStreamIsCapturing(static_cast<CUstream>(stream), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void read_after(void* stream, void* target, const void* source, std::size_t size) {
  driver().cuMemcpyDtoHAsync(target, reinterpret_cast<CUdeviceptr>(source), size, static_cast<CUstream>(stream));
  driver().cuStreamSynchronize(static_cast<CUstream>(stream));
}

}  // namespace segsort::backend
