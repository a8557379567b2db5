// The fake has no memory, so tests on it make up their pointers.
#include "common/device.h"

const char* device_name() { return "a fake"; }
