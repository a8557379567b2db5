// Device memory and timing, through the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <stdexcept>

namespace bench {

inline void check_cuda(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

class Buffer {
 public:
  explicit Buffer(std::size_t size, const void* host = nullptr);

  template <class T = void>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(memory_.get());
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  void fill(int byte) const;
  void copy_from(const Buffer& other) const;  // only enqueued

 private:
  struct Free {
    void operator()(void* memory) const { cudaFreeAsync(memory, nullptr); }
  };

  std::unique_ptr<void, Free> memory_;
  std::size_t size_;
};

// The median time between events around the work, after a first run. Slow work gets fewer runs.
double median_milliseconds(const std::function<void()>& work);

}  // namespace bench
