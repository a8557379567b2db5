// What the trials need of the current GPU, beside the library.
#pragma once

#include <cstddef>
#include <memory>

namespace segsort::command::gpu {

using Memory = std::unique_ptr<void, void (*)(void*)>;

Memory allocate(std::size_t bytes);

// Each address may be the host's or the device's.
void copy(void* target, const void* source, std::size_t bytes);

// For all work.
void wait();

}  // namespace segsort::command::gpu
