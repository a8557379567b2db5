// Chooses a dispatch's route.
#pragma once

#include "jit/binary.h"
#include "passes/route.h"

namespace segsort {

// The binary must outlive the result. Callers size scratch once for their largest problem, so a route never needs less
// than one for fewer items or segments does. That is why some stages are idle, and yet have their tables.
Route route_for(const Binary& binary, const Problem& problem);

// Whether the filter of a top-k would cost more than it saves.
bool should_skip_filter(const Binary& binary, const Problem& problem);

}  // namespace segsort
