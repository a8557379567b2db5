// Many threads at once on one handle.
#pragma once

#include <functional>

#include "support/config.h"

namespace test {

// Its values come through a reader, so each dispatch has a state of its own.
inline const Config kCrowdConfig{
    .key = {SEGSORT_I32}, .value = {SEGSORT_I64}, .ordering = &kProjectQuotient, .value_reader = &kRead8};

// Sets a thread up, and calls `work` with its stream.
using WithStream = std::function<void(int thread, const std::function<void(void* stream)>& work)>;

// 16 threads start together, and each dispatches the handle, of kCrowdConfig, on inputs of its own and checks them.
// Meanwhile others build, serialize, use and clean up handles of their own.
void run_crowd(const segsort_handle* shared, const WithStream& with_stream);

}  // namespace test
