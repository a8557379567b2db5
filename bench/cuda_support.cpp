#include "cuda_support.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace bench {
namespace {

class Event {
 public:
  Event() { check_cuda(cudaEventCreate(&event_)); }
  ~Event() { cudaEventDestroy(event_); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void record() const { check_cuda(cudaEventRecord(event_)); }

  [[nodiscard]] double milliseconds_since(const Event& start) const {
    float elapsed = 0;
    check_cuda(cudaEventSynchronize(event_));
    check_cuda(cudaEventElapsedTime(&elapsed, start.event_, event_));
    return elapsed;
  }

 private:
  cudaEvent_t event_ = nullptr;
};

// To map memory anew for each cell would take longer than its sorts.
cudaMemPool_t pool_that_keeps_its_memory() {
  cudaMemPool_t pool = nullptr;
  std::uint64_t kept = UINT64_MAX;
  check_cuda(cudaDeviceGetDefaultMemPool(&pool, 0));
  check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  return pool;
}

}  // namespace

Buffer::Buffer(std::size_t size, const void* host) : size_(size) {
  static auto* const pool = pool_that_keeps_its_memory();
  void* memory = nullptr;
  check_cuda(cudaMallocFromPoolAsync(&memory, size, pool, nullptr));
  memory_.reset(memory);
  if (host != nullptr) check_cuda(cudaMemcpy(memory, host, size, cudaMemcpyHostToDevice));
}

void Buffer::fill(int byte) const { check_cuda(cudaMemset(data(), byte, size_)); }

void Buffer::copy_from(const Buffer& other) const {
  check_cuda(cudaMemcpyAsync(data(), other.data(), size_, cudaMemcpyDeviceToDevice));
}

double median_milliseconds(const std::function<void()>& work) {
  constexpr std::size_t kMostRuns = 15;
  constexpr double kBudget = 30;
  const Event start;
  const Event stop;
  const auto time_once = [&] {
    start.record();
    work();
    stop.record();
    return stop.milliseconds_since(start);
  };
  if (const double first = time_once(); first > 4 * kBudget) return first;

  std::vector<double> times;
  for (double total = 0; times.size() < kMostRuns && total < kBudget; total += times.back())
    times.push_back(time_once());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace bench
