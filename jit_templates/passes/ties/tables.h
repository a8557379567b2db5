// What a launch of the ties pass is to do.
#pragma once

#include "basics.h"

namespace segsort::ties {

struct Tables {
  i64 filled_up_to;  // if not 0, the launch only fills the outputs that no group took
};

}  // namespace segsort::ties
