// The lengths of a workload's segments.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

// 32: that length.  17-32: lengths spread evenly over that range.  power: Pareto from 4, capped at 2^20.
// giant: one segment of half the items, then lengths of 9 to 16.  one: a single segment.
std::vector<std::int32_t> make_offsets(const std::string& shape, std::int32_t items);

}  // namespace bench
