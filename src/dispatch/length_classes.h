// Chooses which pass a segment is for, by its length.
#pragma once

#include "passes/length_classes.h"
#include "passes/problem.h"

namespace segsort {

LengthClasses length_classes(const Traits& traits, const Policy& policy, const Problem& problem);

}  // namespace segsort
