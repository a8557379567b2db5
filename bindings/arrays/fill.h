// What results hold where they have no item, or a masked one. It must not look like data.
#pragma once

#include "arrays/plan.h"

namespace segsort::arrays {

// The bits of a column's fill: the caller's, which an integer dtype must hold exactly, or else the worst key.
std::uint64_t key_fill(const Plan& plan, std::size_t column);

// The same for each element of values. Integers have all bits set, as positions do.
std::uint64_t value_fill(const Dtype& dtype);

// The rank of an item outside every segment: 0, or NaN where that is the rank of omitted ones.
std::uint64_t rank_fill(const Plan& plan);

}  // namespace segsort::arrays
