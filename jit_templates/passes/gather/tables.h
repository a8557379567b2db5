// What a launch of the gather pass is to do.
#pragma once

#include "basics.h"

namespace segsort::gather {

struct Tables {
  i64 items_with_gaps;  // if not 0, the launch only copies, for the items outside every segment
  bool fills;
};

}  // namespace segsort::gather
