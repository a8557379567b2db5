// What a launch of the quantiles pass is to do.
#pragma once

#include "basics.h"

namespace segsort::quantiles {

struct Tables {
  u64* listed;       // if not null, the launch only writes wanted ranks there
  int first_listed;  // of those from the host, which come a few at a time
};

}  // namespace segsort::quantiles
