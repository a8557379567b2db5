// On the simulator work is done when a call returns, and streams mean nothing.
#include "arrays/devices.h"

namespace segsort::arrays {

bool is_simulated() { return true; }

OnDevice::OnDevice(int /*device*/) {}
OnDevice::~OnDevice() = default;

void wait_for(int /*device*/, void* /*stream*/) {}

bool is_capturing(void* /*stream*/) { return false; }

int device_of(const void* /*address*/) { return 0; }

std::vector<std::uint32_t> visible_archs() { return {}; }

}  // namespace segsort::arrays
