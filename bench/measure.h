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

}  // namespace bench
