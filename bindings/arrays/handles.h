// The process's handles, by description and device. None is ever freed, since a graph or a running kernel may still use
// it. Any number of threads may call these.
#pragma once

#include <string_view>

#include "arrays/description.h"

namespace segsort::arrays {

// The device must be current.
const segsort_handle* handle_for(const Description& description, int device);

// Has the blob's kernels serve whatever calls they can, so that those compile nothing.
const segsort_handle* offer(std::string_view blob);

}  // namespace segsort::arrays
