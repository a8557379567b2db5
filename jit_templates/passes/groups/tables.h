// What a launch of the groups pass is to do.
#pragma once

#include "passes/bounds/tables.h"

namespace segsort::groups {

// The first two run before the sort, if the host waits for a check.
enum class Step { kClear, kCheck, kFindOffsets };

struct Tables {
  bounds::FaultCode* first_fault;
  Step step;
  bool searches_by_warps;
  i64 offsets_of_row;
};

}  // namespace segsort::groups
