// Times segsort beside a device copy and the fastest CUB call, checks it against CUB, and prints a row of CSV.
#pragma once

#include <string>
#include <vector>

#include "sorter.h"

namespace bench {

void print_header();

// A row for each sorter, which starts with `shape` and `keys`. Returns whether all gave CUB's result. With `quick`,
// only the CUB call that is likeliest to be the fastest runs.
bool measure(std::string_view shape, std::string_view keys, const Workload& workload,
             const std::vector<Sorter>& sorters, bool quick);

// The same for builds of segsort alone. `sorters` has this build's, and then the same of each other build. They take
// turns, and the row says whether the first is slower than the best of the others. Returns whether all agree.
void print_header_beside(const std::vector<std::string>& others);
bool measure_beside(std::string_view shape, std::string_view keys, const Workload& workload,
                    const std::vector<Sorter>& sorters);

}  // namespace bench
