// The little that this layer asks of the driver itself. gpu.cpp and simulator.cpp each implement it. For the host as
// the device, none of it needs a driver.
#pragma once

#include <cstdint>
#include <vector>

namespace segsort::arrays {

bool is_simulated();

// The current context says whose default stream is meant. While this lives it is one of that device: the caller's,
// such as a green context, or else the primary one.
class OnDevice {
 public:
  explicit OnDevice(int device);
  ~OnDevice();  // NOLINT(performance-trivially-destructible): only on the simulator
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  [[maybe_unused]] bool switched_ = false;
};

void wait_for(int device, void* stream);

bool is_capturing(void* stream);

int device_of(const void* address);

// Of this process's GPUs, as major * 10 + minor. With no driver there are none.
std::vector<std::uint32_t> visible_archs();

}  // namespace segsort::arrays
