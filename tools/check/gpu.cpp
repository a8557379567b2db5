#include "check/gpu.h"

#include <algorithm>
#include <bit>

#include "backend/cuda/driver.h"

namespace segsort::command::gpu {

using backend::driver;

Memory allocate(std::size_t bytes) {
  CUdeviceptr address = 0;
  driver().cuMemAlloc(&address, std::max<std::size_t>(bytes, 1));
  return {std::bit_cast<void*>(address),
          [](void* memory) { driver().cuMemFree.unchecked(std::bit_cast<CUdeviceptr>(memory)); }};
}

void copy(void* target, const void* source, std::size_t bytes) {
  driver().cuMemcpy(std::bit_cast<CUdeviceptr>(target), std::bit_cast<CUdeviceptr>(source), bytes);
}

void wait() { driver().cuCtxSynchronize(); }

}  // namespace segsort::command::gpu
