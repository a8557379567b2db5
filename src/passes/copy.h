// Turns the caller's copies into launches.
#pragma once

#include <segsort/segsort.h>

#include <span>
#include <vector>

#include "passes/copy/tables.h"

namespace segsort {

// Refuses all if one is wrong.
std::vector<copy::Argument> launches_for(std::span<const segsort_copy_args> copies);

}  // namespace segsort
