#include "backend/cuda/driver.h"

#include "os/os.h"
#include "os/threads.h"
#include "spec/error.h"

namespace segsort::backend {
namespace {

const char* name_of(const Driver& functions, CUresult result) {
  const char* name = nullptr;
  return functions.cuGetErrorName.unchecked(result, &name) == CUDA_SUCCESS ? name : "an unknown error";
}

template <class Pointer>
void resolve(PFN_cuGetProcAddress_v12000 get_address, DriverFunction<Pointer>& function, const char* name,
             int version) {
  void* address = nullptr;
  if (get_address(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) != CUDA_SUCCESS ||
      address == nullptr) {
    throw std::runtime_error(fmt::format("it is too old to have {}", name));
  }
  function = {name, reinterpret_cast<Pointer>(address)};
}

// The driver does not survive being unloaded, and handles may be freed as late as the process's exit.
os::SharedLibrary open_library() {
  return os::SharedLibrary(os::kIsWindows ? "nvcuda.dll" : "libcuda.so.1", /*permanent=*/true);
}

Driver open_driver() try {
  const os::SharedLibrary library = open_library();
  if (const std::optional<Version> version = driver_version(); version && *version < kOldestCuda) {
    throw std::runtime_error(fmt::format("it is for CUDA {}; update it to one for {}, which is 550 or later",
                                         version->text(), kOldestCuda.text()));
  }
  const auto get_address = reinterpret_cast<PFN_cuGetProcAddress_v12000>(library.symbol("cuGetProcAddress_v2"));

  Driver functions;
#define SEGSORT_RESOLVE(name, version) resolve(get_address, functions.name, #name, version);
  SEGSORT_DRIVER_FUNCTIONS(SEGSORT_RESOLVE)
#undef SEGSORT_RESOLVE
  if (const CUresult result = functions.cuInit.unchecked(0); result != CUDA_SUCCESS) {
    throw std::runtime_error(fmt::format("cuInit gave {}", name_of(functions, result)));
  }
  return functions;
} catch (const std::runtime_error& error) {
  fail(SEGSORT_ERROR_NO_DEVICE, "no CUDA driver with a GPU ({}); to compile without one, set archs", error.what());
}

}  // namespace

const Driver& driver() {
  static const Driver functions = open_driver();
  return functions;
}

std::optional<Version> driver_version() try {
  const os::NoFork no_fork;
  int number = 0;
  reinterpret_cast<PFN_cuDriverGetVersion_v2020>(open_library().symbol("cuDriverGetVersion"))(&number);
  return number > 0 ? std::optional(Version::of_number(number)) : std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void throw_driver_error(const char* function, CUresult result) {
  if (result == CUDA_ERROR_INVALID_IMAGE || result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
      result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    fail(SEGSORT_ERROR_CUDA,
         "{} gave {}. The driver is for CUDA {}: if the kernels are a later CUDA's, update it, or build them here with "
         "no archs",
         function, name_of(driver(), result), driver_version().value_or(Version{}).text());
  }
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? SEGSORT_ERROR_OUT_OF_MEMORY : SEGSORT_ERROR_CUDA, "{} gave {}", function,
       name_of(driver(), result));
}

}  // namespace segsort::backend
