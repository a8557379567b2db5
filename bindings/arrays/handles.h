// The process's handles, by description and device. None is ever freed, since a graph or a running kernel may still use
// it. Any number of threads may call these.
#pragma once

#include <string_view>

#include "arrays/description.h"

namespace segsort::arrays {

// The device must be current.
const segsort_handle* handle_for(const Description& description, int device);

// The same for a call that runs now. Until the kernels for several columns are compiled, it may give a stand-in.
const segsort_handle* handle_for(const Description& description, int device, void* stream);

// Has the blob's kernels serve whatever calls they can, so that those compile nothing.
const segsort_handle* offer(std::string_view blob);

}  // namespace segsort::arrays
