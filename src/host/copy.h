// segsort_copy on host memory.
#pragma once

#include <span>

#include "passes/copy/tables.h"

namespace segsort::host {

void copy(std::span<const copy::Argument> launches);

}  // namespace segsort::host
